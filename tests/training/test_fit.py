"""Ordinary DeepXDE models, against closed forms."""

import inverse_demos
import numpy as np
import pytest
from inverse_demos import flagged, hessian, jacobian

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.errors import InputError
from pinnbeds.training.backend import dde, precision, seeded, tf
from pinnbeds.training.ordinary.dense import flat_weights
from pinnbeds.training.ordinary.parts import check, take_apart

TIMES = np.linspace(0.1, 1, 12)[:, None]
SPAN = dde.geometry.TimeDomain(0, 1)


@pytest.fixture(autouse=True)
def repeatable():
    with seeded(1), precision("float32"):
        yield


def small(outputs=1, **options):
    return dde.nn.FNN([1, 10, 10, outputs], "tanh", "Glorot uniform", **options)


def decay(rate, values=None, start=True, net=None):
    """u' = -rate() u from u(0) = 1, observed at a rate of 2."""
    conditions = [dde.icbc.PointSetBC(TIMES, np.exp(-2 * TIMES) if values is None else values)]
    conditions += [dde.icbc.IC(SPAN, lambda _: 1, flagged)] * start
    return dde.Model(
        dde.data.PDE(SPAN, lambda t, u: jacobian(u, t) + rate() * u, conditions, 20, 2), net or small()
    )


def test_a_demo_is_fitted_in_place_from_a_hundredfold_off():
    demo = inverse_demos.brinkman()
    result = pinnbeds.fit(demo.model, demo.variables)
    assert result.converged and not result.reasons and demo.error() < 1e-3
    assert result.parameters["viscosity"]["value"] == pytest.approx(1e-3, rel=1e-3)
    assert demo.model.predict([[0.05]]) == pytest.approx(1 - np.cosh(9) / np.cosh(10), abs=1e-3)
    assert result.history["physics_weight"].is_monotonic_increasing and "permeability" in repr(result)


def test_noisy_readings_give_least_squares_and_its_error():
    values = np.exp(-2 * TIMES) + np.random.default_rng(0).normal(0, 0.01, TIMES.shape)
    rate, rates = dde.Variable(-0.5), np.linspace(1.8, 2.2, 40001)
    found = pinnbeds.fit(decay(lambda: rate, values), {"rate": rate}).parameters["rate"]
    squares = np.sum((np.exp(-rates * TIMES) - values) ** 2, axis=0)
    best = rates[squares.argmin()]
    error = np.sqrt(squares.min() / 11 / np.sum((TIMES * np.exp(-best * TIMES)) ** 2))
    assert found["value"] == pytest.approx(best, abs=error / 10) and error < found["std"] < 1.6 * error


def test_a_product_of_two_unknowns_is_undetermined():
    a, b = dde.Variable(1.0), dde.Variable(0.5)
    with pytest.warns(UntrustedWarning):
        result = pinnbeds.fit(decay(lambda: a * b), {"first": a, "second": b})
    assert [entry["value"] for entry in result.parameters.values()] == [None, None]
    assert (
        "first" in result.reasons[0]
        and "second" in result.reasons[0]
        and float(a * b) == pytest.approx(2, rel=1e-3)
    )


def test_a_wrong_equation_is_not_trusted():
    rate = dde.Variable(1.0)
    with pytest.warns(UntrustedWarning, match="cannot fit"):
        assert not pinnbeds.fit(decay(lambda: rate, np.cos(5 * TIMES)), {"rate": rate}).converged


def test_an_unknown_that_a_free_field_can_hide_is_undetermined():
    """u' = source - rate u, where the source is a second output that nothing observes."""
    rate = dde.Variable(1.0)
    seen = dde.icbc.PointSetBC(TIMES, np.exp(-2 * TIMES))
    data = dde.data.PDE(SPAN, lambda t, y: jacobian(y, t, i=0) + rate * y[:, :1] - y[:, 1:], seen, 20)
    with pytest.warns(UntrustedWarning, match="rate"):
        pinnbeds.fit(dde.Model(data, small(2)), {"rate": rate})


def test_an_unknown_field_needs_no_variable():
    seen = dde.icbc.PointSetBC(TIMES, np.sin(3 * TIMES))
    model = dde.Model(dde.data.PDE(SPAN, lambda t, y: jacobian(y, t, i=0) - y[:, 1:], seen, 20), small(2))
    assert pinnbeds.fit(model, {}).converged
    assert model.predict([[0.5]])[0, 1] == pytest.approx(3 * np.cos(1.5), abs=0.01)


def test_every_kind_of_condition_has_the_right_jacobian():
    with precision("float64"):
        k, box = dde.Variable(0.7, dtype="float64"), dde.geometry.Rectangle([0, 0], [1, 2])
        places = box.random_points(5)
        conditions = [
            dde.icbc.PeriodicBC(box, 0, lambda x, on: on and x[0] == 0, derivative_order=1),
            dde.icbc.RobinBC(box, lambda x, y: k * y[:, :1] ** 2, lambda x, on: on and 0.1 < x[0] < 0.9),
            dde.icbc.PointSetOperatorBC(places, places[:, :1], lambda x, y, _: k * jacobian(y, x, i=1, j=0)),
        ]

        def pde(x, y, source):
            return [k**2 * hessian(y, x, component=1, i=0, j=1) - source, y[:, 0] * y[:, 1]]

        net = dde.nn.PFNN([2, 5, [4, 3], 2], "sin", "Glorot normal")
        net.apply_feature_transform(lambda x: tf.concat([x, tf.sin(x)], 1))
        net.apply_output_transform(lambda x, y: y * x + k)
        data = dde.data.PDE(box, pde, conditions, 9, 9, auxiliary_var_function=lambda x: x[:, :1])
        model, rng = dde.Model(data, net), np.random.default_rng(0)
        check(model, {"k": k})
        parts = take_apart(model, {"k": k}, rng, {})
    weights = flat_weights(net) + rng.normal(0, 0.3, len(flat_weights(net)))
    move = rng.normal(0, 1e-6, len(weights))

    def moved(part, sign):
        k.assign(0.7 + sign * 1e-6)
        return part.residuals.values(weights + sign * move, *part.points)

    for part in parts:
        change = (moved(part, 1) - moved(part, -1)) / 2
        k.assign(0.7)
        own, rows = part.residuals.rows(weights, *part.points)
        assert rows @ move + 1e-6 * own[..., 1] == pytest.approx(change, abs=1e-12)


def with_pde(pde, kind=dde.data.PDE):
    return dde.Model(kind(SPAN, pde, dde.icbc.PointSetBC(TIMES, TIMES), 20), small())


class Custom(dde.data.PDE):
    def losses(self, *arguments, **options):
        return []


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda k: "model", "not a str"),
        (lambda k: with_pde(lambda t, u: k * u, Custom), "Custom"),
        (lambda k: decay(lambda: k, net=dde.nn.NN()), "network is a NN"),
        (lambda k: decay(lambda: k, net=small(dropout_rate=0.1)), "dropout"),
        (lambda k: decay(lambda: k, net=dde.nn.FNN([1, 200, 200, 1], "tanh", "zeros")), "40801 weights"),
        (lambda k: decay(lambda: 2.0), "k: appears in no"),
        (lambda k: decay(lambda: k, TIMES.ravel()), r"bcs\[0\]: its values"),
        (lambda k: decay(lambda: k, TIMES * np.nan), r"bcs\[0\]: is not finite"),
        (lambda k: with_pde(lambda t, u: k * u - tf.reduce_mean(u)), "pde: mixes points"),
        (lambda k: with_pde(lambda t, u: k * u - u[:, 0]), "pde: a residual has the shape"),
        (
            lambda k: with_pde(lambda t, u: k * u - np.ones((32, 1), "f")),
            "pde: works only on the model's own",
        ),
        (lambda k: dde.Model(dde.data.PDE(SPAN, lambda t, u: k * u, [], 9), small()), "no PointSetBC"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(build, words):
    k = dde.Variable(1.0)
    with pytest.raises(InputError, match=words):
        pinnbeds.fit(build(k), {"k": k})
