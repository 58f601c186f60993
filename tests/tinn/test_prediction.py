import numpy as np
import pandas as pd
import pytest
import synthetic_channel as synthetic
from click.testing import CliRunner
from synthetic_channel import HEIGHT

import pinnbeds
from pinnbeds.cli import main
from pinnbeds.errors import InputError, UntrustedError
from pinnbeds.physics import realgas

TRUE = synthetic.table(synthetic.plane(77, nx=128))
FRAME = TRUE[["x", "y", "u", "v"]]


@pytest.fixture(scope="module")
def answer(trained):
    return pinnbeds.predict(trained, FRAME)


def error(predicted, rows=TRUE.index):
    return np.sqrt(np.mean((predicted["T (K)"].to_numpy() - TRUE["T"][rows].to_numpy()) ** 2))


def test_each_row_gets_a_consistent_state_and_an_interval(answer):
    assert error(answer) < 0.75 * (TRUE["T"] - TRUE.groupby("y")["T"].transform("mean")).std()
    rho, T = answer["rho (kg/m^3)"].to_numpy(), answer["T (K)"].to_numpy()
    assert realgas.pressure(realgas.NITROGEN, rho, T) == pytest.approx(synthetic.PRESSURE, rel=1e-9)
    assert 0.82 < TRUE["T"].between(answer["T_low (K)"], answer["T_high (K)"]).mean() < 0.98
    assert answer["rho (kg/m^3)"].between(answer["rho_low (kg/m^3)"], answer["rho_high (kg/m^3)"]).all()


def test_rows_keep_their_order_across_interleaved_frames(trained, answer):
    both = pd.concat([FRAME.assign(frame=1), FRAME.assign(frame=2)]).sample(frac=1, random_state=0)
    predicted = pinnbeds.predict(trained, both)
    assert predicted["T (K)"].to_numpy() == pytest.approx(answer["T (K)"][both.index].to_numpy())
    assert predicted["frame"].nunique() == 2


@pytest.mark.parametrize("seed", range(8))
def test_noisy_masked_windows_are_answered(trained, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0, 4) * HEIGHT, rng.uniform(0, 0.5) * HEIGHT
    window = FRAME[FRAME.x.between(x, x + 2 * HEIGHT) & FRAME.y.between(y, y + HEIGHT / 2)].copy()
    window[["u", "v"]] += rng.normal(0, 0.05, (len(window), 2))
    masked = rng.random(len(window)) < 0.1
    window.loc[masked, ["u", "v"]] = np.nan if seed % 2 else 0.0
    predicted = pinnbeds.predict(trained, window)
    assert np.array_equal(predicted["measured"], ~masked)
    assert error(predicted, window.index) < 3.2


@pytest.mark.parametrize("start", [0, 40, 80])
def test_a_strip_shorter_than_an_eddy_is_answered(trained, start):
    strip = FRAME[np.isin(FRAME.index % 128, range(start, start + 5))]
    assert error(pinnbeds.predict(trained, strip), strip.index) < 4.5


def test_a_reading_overrules_what_the_mean_velocity_suggests(trained):
    planes = [synthetic.table(synthetic.plane(seed, nx=128)) for seed in range(50, 62)]
    options = {"probes": pd.concat(planes).groupby("y", as_index=False)["T"].mean().iloc[[6, 12, 18]]}
    frames = [plane[["x", "y", "u", "v"]] for plane in planes]
    # This flow's T' follows v, so a camera's offset in v reads as a colder flow.
    sets = frames, [frame.assign(v=frame.v + 0.01) for frame in frames]
    free, anchored = (
        np.diff([pinnbeds.predict(trained, s, **o)["T (K)"].mean() for s in sets]) for o in ({}, options)
    )
    assert abs(anchored) < 0.25 * abs(free)


def test_spurious_vectors_count_as_missing(trained, answer):
    wild = FRAME.index % 97 == 0
    predicted = pinnbeds.predict(trained, FRAME.assign(v=FRAME.v + 30 * wild))
    assert np.array_equal(predicted["measured"], ~wild)
    assert error(predicted) < 1.05 * error(answer)


def test_a_slightly_faster_flow_is_not_read_as_a_warmer_one(trained, answer):
    predicted = pinnbeds.predict(trained, FRAME.assign(u=1.12 * FRAME.u, v=1.12 * FRAME.v))
    assert error(predicted) < 1.1 * error(answer)


PIXEL, INTERVAL = HEIGHT / 800, 1e-6


@pytest.mark.parametrize(
    "frame, options",
    [
        (
            pd.DataFrame(
                {
                    "x (px)": FRAME.x,
                    "y (px)": 840 * PIXEL - FRAME.y,
                    "u (px)": FRAME.u * INTERVAL,
                    "v (px)": -FRAME.v * INTERVAL,
                }
            )
            / PIXEL,
            {"cold_wall": "840 px", "hot_wall": "40 px", "interval": "1 us"},
        ),
        (
            pd.DataFrame({"x": FRAME.y * 1e3 + 5, "y": -FRAME.x * 1e3, "u": FRAME.v, "v": -FRAME.u}),
            {"cold_wall": "5 mm", "hot_wall": "5.2 mm", "flow": "-y", "length_unit": "mm"},
        ),
        (FRAME / PIXEL * [1, 1, INTERVAL, INTERVAL], {"scale": "0.25 um", "interval": "1 us"}),
    ],
)
def test_the_cameras_frame_does_not_matter(trained, answer, frame, options):
    predicted = pinnbeds.predict(trained, frame, **options)
    assert predicted["T (K)"].to_numpy() == pytest.approx(answer["T (K)"].to_numpy(), abs=1e-3)


def test_points_beyond_the_walls_stay_empty_and_those_on_them_are_exact(trained):
    row = FRAME[FRAME.y == FRAME.y.min()].assign(u=0.0, v=0.0)
    frame = pd.concat([row.assign(y=-0.02 * HEIGHT, u=9.0), row.assign(y=0.0), FRAME, row.assign(y=HEIGHT)])
    T = (
        pinnbeds.predict(trained, frame, cold_wall="0 um", hot_wall="200 um")["T (K)"]
        .to_numpy()
        .reshape(-1, 128)
    )
    assert np.isnan(T[0]).all()
    assert np.abs(T[[1, -1]] - [[synthetic.COLD], [synthetic.HOT]]).max() < 1e-9


@pytest.mark.parametrize(
    "frame, reason",
    [
        (FRAME.assign(x=FRAME.x / PIXEL, y=FRAME.y / PIXEL), "check the units"),
        (FRAME.rename(columns={"x": "x (px)", "y": "y (px)"}), "in pixels"),
        (FRAME.assign(x=FRAME.x / PIXEL), "channel heights long"),
        (FRAME.assign(y=HEIGHT - FRAME.y, v=-FRAME.v), "walls seem swapped"),
        (FRAME.assign(y=HEIGHT - FRAME.y), "walls seem swapped"),
        (FRAME.assign(v=-FRAME.v), "v points against y"),
        (FRAME.assign(u=-FRAME.u), "--flow"),
        (FRAME.assign(u=1.5 * FRAME.u, v=1.5 * FRAME.v), "Reynolds number"),
        (FRAME.assign(u=FRAME.u / 2, v=FRAME.v / 2), "Reynolds number"),
        (FRAME.assign(u=FRAME.groupby("y").u.transform("mean"), v=0.0), "not averages"),
        (
            FRAME.assign(
                u=FRAME.u + np.random.default_rng(0).normal(0, 0.4, len(FRAME)),
                v=FRAME.v + np.random.default_rng(1).normal(0, 0.4, len(FRAME)),
            ),
            "scatter",
        ),
        (FRAME.assign(u=FRAME.u.mean() + FRAME.u - FRAME.groupby("y").u.transform("mean")), "refused"),
        (FRAME.assign(u=0.0, v=0.0), "no valid vector"),
    ],
)
def test_data_unlike_the_training_flow_is_refused(trained, frame, reason):
    with pytest.raises(UntrustedError, match=reason):
        pinnbeds.predict(trained, frame)


@pytest.mark.parametrize(
    "frame, options, message",
    [
        (FRAME, {"cold_wall": "0 um"}, "give both"),
        (FRAME, {"flow": "up"}, "not a direction"),
        (FRAME, {"scale": "3"}, "not a quantity"),
        (FRAME, {"coldwall": "0 um"}, "did you mean 'cold_wall'"),
        (pd.concat([FRAME, FRAME]), {}, "occur twice"),
        (FRAME.assign(x=FRAME.x + FRAME.y / 7), {}, "rectangular grid"),
    ],
)
def test_bad_input_is_named(trained, frame, options, message):
    with pytest.raises(InputError, match=message):
        pinnbeds.predict(trained, frame, **options)


def test_a_refusal_exits_with_3_and_writes_nothing(trained, tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    FRAME.assign(u=3 * FRAME.u).to_csv(tmp_path / "b.csv", index=False)
    command = ["predict", str(trained.folder), "--out", str(tmp_path / "T.csv"), str(tmp_path / "a.csv")]
    refused = CliRunner().invoke(main, [*command, str(tmp_path / "b.csv")])
    assert (refused.exit_code, (tmp_path / "T.csv").exists()) == (3, False)
    assert "b.csv: refused" in refused.stderr
    assert CliRunner().invoke(main, command).exit_code == 0
    assert len(pd.read_csv(tmp_path / "T.csv")) == len(FRAME)
    assert "also an input" in CliRunner().invoke(main, [*command, "--probes", str(tmp_path / "T.csv")]).stderr
