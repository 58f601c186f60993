import subprocess
import sys

import numpy as np
import pytest
import synthetic_channel as synthetic

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.errors import InputError
from pinnbeds.io.ordering import by_number


def test_names_sort_by_their_numbers_and_the_papers_models_take_the_last(tmp_path):
    synthetic.write_case(tmp_path, train=11, test=1, nx=8, ny=8)
    study = pinnbeds.check(tmp_path, {"model.kind": "tinn"}).inputs.study
    assert [plane.source.rsplit("/t", 1)[1] for plane in study.train] == [f"{i}.csv" for i in range(11)]
    assert list(study.training_planes) == [study.train[-1]]
    assert study.train[0].rho == pytest.approx(synthetic.plane(0, 8, 8).rho)


def test_decimal_times_sort_by_value():
    names = ["t9.25.csv", "t9.5.csv", "t10.csv", "t10.125.csv"]
    assert sorted(names[2:] + names[:2], key=by_number) == names


def test_reading_a_case_does_not_import_tensorflow(case):
    code = f"import sys, pinnbeds; pinnbeds.check({str(case)!r}); sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "overrides, message",
    [
        ({"data.train": "nowhere/*.csv"}, "no file matches"),
        ({"data.test": ["train/t1.csv"]}, "also a training file"),
        ({"channel.height": "200 mm"}, "check its unit and channel.height"),
        ({"model.kind": "cnn"}, "model.kind"),
    ],
)
def test_a_wrong_case_is_named(case, overrides, message):
    with pytest.raises(InputError, match=message):
        pinnbeds.check(case, overrides)


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda t: t.assign(y=synthetic.HEIGHT - t.y), "from the cold wall"),
        (lambda t: t.assign(u=-t.u), "along the flow"),
        (lambda t: t.assign(v=0.0), "instantaneous"),
        (lambda t: t.assign(rho=t.rho / 1000), "rho is 0.001 times"),
    ],
)
def test_wrong_planes_are_named(tmp_path, change, message):
    synthetic.write_case(tmp_path, train=1, test=1)
    table = synthetic.table(synthetic.plane(0), ("u", "v", "T", "rho"))
    change(table).to_csv(tmp_path / "train" / "t0.csv", index=False)
    with pytest.raises(InputError, match=message):
        pinnbeds.check(tmp_path)


def test_test_planes_leave_no_trace_in_the_model(case, tmp_path):
    settings = {"model.kind": "forest"}
    first = pinnbeds.run(case, tmp_path / "a", overrides=settings | {"data.test": []}, report=False)
    with pytest.warns(UntrustedWarning, match="mean profile"):  # v here is no clue to T at that point
        second = pinnbeds.run(case, tmp_path / "b", overrides=settings, report=False)
    assert all(np.array_equal(first.model[name], second.model[name]) for name in second.model)
