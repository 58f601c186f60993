"""Cases as dictionaries, with DataFrames in place of files."""

import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pinnbeds
from pinnbeds.api import UntrustedWarning
from pinnbeds.errors import InputError

GAS = {"density": "1.2 kg/m^3", "viscosity": "2e-5 Pa s", "conductivity": "0.03 W/(m K)"}
BED = {
    "problem": "packed-bed",
    "bed": {"shape": "tube", "radius": "20 mm", "length": "200 mm"},
    "fluid": GAS | {"heat_capacity": "1000 J/(kg K)"},
    "inlet": {"velocity": "0.2 m/s", "temperature": "300 K"},
    "walls": {"outer": "400 K"},
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulated(conductivity):
    return pinnbeds.simulate_bed(
        BED | {"parameters": {"conductivity": f"{conductivity} W/(m K)"}}, samples=600
    )


def to_fit(conductivity):
    return BED | {"unknowns": {"conductivity": {}}, "data": {"file": simulated(conductivity).samples}}


def test_a_purely_thermal_bed_is_simulated_without_a_permeability():
    bed = simulated(0.1)
    assert bed.pressure_drop is None and "p" not in bed.fields and not list(Path().iterdir())
    found = bed.evaluate([0, 0, 0.5], [0.15, 0.19, 0.1])["T (K)"]
    # Far downstream one Bessel mode is left, which decays as the root of k s^2 + G c s = k (2.405 / R)^2.
    decay = max(np.roots([0.1, 1.2 * 0.2 * 1000, -0.1 * (2.404826 / 0.02) ** 2]))
    assert np.log((400 - found[0]) / (400 - found[1])) / 0.04 == pytest.approx(decay, rel=0.05)
    assert np.isnan(found[2])
    with pytest.raises(InputError, match="noise: should be a number from 0 to 1"):
        pinnbeds.simulate_bed(BED, noise=5)


def test_a_dictionary_is_fitted_without_a_file_and_saved_later():
    case = to_fit(0.4)
    before = copy.deepcopy(case)
    assert "packed-bed" in repr(pinnbeds.check(case))
    result = pinnbeds.run(case)
    assert result.converged and result.folder is None and not list(Path().iterdir())
    assert result.parameters["conductivity"]["value"] == pytest.approx(0.4, rel=0.01)
    pd.testing.assert_frame_equal(case["data"].pop("file"), before["data"].pop("file"))
    assert case == before
    with pytest.raises(InputError, match="only in memory"):
        result.write_report()

    result.save("kept", report=False)
    reopened = pinnbeds.load("kept")
    assert reopened.parameters == result.parameters
    pd.testing.assert_frame_equal(reopened.evaluate(0.01, 0.1), result.evaluate(0.01, 0.1))
    assert reopened.write_report(["pdf", "svg"]).exists()
    assert Path("kept/temperature.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in Path("kept/temperature.svg").read_text()


def test_a_sweep_tells_dataframes_apart_by_their_content():
    cases = {"low": to_fit(0.3), "high": to_fit(0.6)}
    first = pinnbeds.sweep(cases, "out", jobs=2)
    assert dict(zip(first["case"], first["conductivity"], strict=True)) == pytest.approx(
        {"low": 0.3, "high": 0.6}, rel=0.01
    )
    cases["high"]["data"]["file"].loc[0, "T (K)"] += 0.001
    assert pinnbeds.check(cases["low"]).data_hash == pinnbeds.load("out/low").summary["data_hash"]
    assert pinnbeds.check(cases["high"]).data_hash != pinnbeds.load("out/high").summary["data_hash"]


def test_a_sweep_of_dictionaries_writes_nothing():
    Path("points.csv").write_text("x,T\n1,3\n")
    with pytest.warns(UntrustedWarning, match="case_2"):
        table = pinnbeds.sweep([{"problem": "line"}, {"problem": "none"}], vary={"gain": np.array([1, 2])})
    assert table["slope"].dropna().tolist() == [3, 6]
    assert table["case"][1] == "case_1_gain=2"
    assert list(Path().iterdir()) == [Path("points.csv")]


def test_a_dictionary_may_extend_a_file_and_names_its_own_faults():
    pinnbeds.new("bed", "validation")
    case = {"extends": Path("bed"), "data": {"file": Path("bed/samples.csv")}}
    assert pinnbeds.check(case).data_hash == pinnbeds.check("bed").data_hash
    with pytest.raises(InputError, match=r"^case: bed\.lenght: unknown key: did you mean 'length'"):
        pinnbeds.check(case | {"bed": {"lenght": "1 m"}})
    with pytest.raises(InputError, match="a path or a dictionary, not a DataFrame"):
        pinnbeds.check(pd.DataFrame())
