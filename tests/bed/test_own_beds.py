"""Tubes, other fluids, other unknowns, crops, and fits over several conditions."""

import numpy as np
import pandas as pd
import pytest
from bed_cases import BLANKET, ROOT, TUBE, bessel_tube, case, known_answer, thermocouples, write

import pinnbeds
from pinnbeds.errors import InputError

HEAT = {"conductivity": 0.9, "wall_coefficient": 110.0}
AIR = dict.fromkeys(TUBE["fluid"]) | {"name": "Air", "pressure": "1 bar"}
ANNULUS = {"shape": "annulus", "radius": None, "inner_radius": "10 mm", "outer_radius": "30 mm"}


@pytest.mark.parametrize("along", [None, 0.0, 3.0])
def test_tube_from_the_bessel_series(recovers, tmp_path, along):
    r, y = np.random.default_rng(0).uniform(0.01, 1, (2, 500)) * [[0.025], [0.2]]
    T = bessel_tube(r, y, 0.9, 0.9 if along is None else along + 1e-6, 110.0)
    bed = case(TUBE, parameters__axial_conductivity=None if along is None else f"{along} W/(m K)")
    recovers(write(tmp_path, bed, HEAT, pd.DataFrame({"r (m)": r, "y (m)": y, "T (K)": T})), HEAT, 5e-3)


def test_stated_accuracy_scales_the_errors(recovers, tmp_path):
    exact = case(
        TUBE,
        inlet={"velocity": "0.6 m/s +- 0", "temperature": "293 K +- 0"},
        walls__outer__ambient="373 K +- 0",
    )
    folder = write(tmp_path, exact, HEAT, thermocouples(0.0, 0))
    errors = [
        recovers(folder, HEAT, 1e-3, data__accuracy={"T": accuracy, "position": "0 mm"}).summary[
            "parameters"
        ]["conductivity"]["std"]
        for accuracy in ("0.5 K", "1 degC")
    ]
    assert errors[1] / errors[0] == pytest.approx(2, rel=0.01)


def test_erguns_equation_at_several_flow_rates(recovers, tmp_path):
    porosity, diameter = 0.38, 3e-3
    truth = {
        "permeability": porosity**3 * diameter**2 / (150 * (1 - porosity) ** 2),
        "forchheimer": 1.75 * (1 - porosity) / (porosity**3 * diameter),
    }

    def condition(u):
        drop = 0.2 * (1.9e-5 * u / truth["permeability"] + 1.1 * truth["forchheimer"] * u**2)
        return {"inlet": {"velocity": f"{u} m/s"}, "data": {"pressure_drop": f"{drop} Pa"}}

    bed = case(TUBE, walls__outer="adiabatic", conditions=[condition(u) for u in (0.1, 0.3, 0.8, 2.0)])
    recovers(write(tmp_path, bed, truth), truth, 5e-3)


@pytest.mark.parametrize(
    ("bed", "truth", "given"),
    [
        (case(BLANKET), {"conductivity": 0.7, "conductivity_slope": 6e-4}, {"permeability": 1e-9}),
        (case(BLANKET), {"permeability": 1e-9, "conductivity": 0.7, "axial_conductivity": 1.5}, {}),
        (case(BLANKET), {"permeability": 1e-9, "conductivity": 0.7, "heat_source": 5e6}, {}),
        (case(BLANKET), {"forchheimer": 3e6, "conductivity": 0.7}, {"permeability": 1e-9}),
        (case(BLANKET, fluid__pressure_at="outlet"), {"permeability": 3e-13, "conductivity": 0.7}, {}),
        (case(TUBE, fluid=AIR, bed=ANNULUS, walls__inner="2 kW/m^2"), {"permeability": 1e-8} | HEAT, {}),
        (
            case(TUBE, fluid=AIR, bed={"inlet_section": "3 cm", "outlet_section": "3 cm"}),
            HEAT,
            {"permeability": 1e-8},
        ),
        (
            case(TUBE, fluid=AIR | {"name": "water"}, inlet__velocity="2 mm/s", walls__outer="350 K"),
            {"permeability": 1e-9, "conductivity": 2.0},
            {},
        ),
        (
            case(
                TUBE,
                bed=ANNULUS | {"inner_radius": "0.3 mm"},
                walls__inner="400 K",
                inlet__velocity="0.02 m/s",
            ),
            HEAT,
            {"permeability": 1e-8},
        ),
        (
            case(
                TUBE,
                bed={"shape": "slab", "radius": None, "width": "6 cm", "length": "1.2 m"},
                inlet__velocity="5 m/s",
                walls={"outer": None, "left": {"ambient": "357 K"}, "right": "362 K"},
            ),
            {"conductivity": 1.6, "wall_coefficient": 30.0},
            {"permeability": 1e-8},
        ),
    ],
    ids=[
        "slope",
        "axial",
        "source",
        "forchheimer",
        "compressible",
        "annulus",
        "sections",
        "water",
        "thin rod",
        "long and fast",
    ],
)
def test_each_kind_of_unknown(recovers, tmp_path, bed, truth, given):
    recovers(known_answer(tmp_path, bed, truth, given, count=1500), truth, 1e-2)


@pytest.mark.parametrize(
    ("start", "end", "ends"), [(0.002, 0.008, ["inlet", "outlet"]), (0.0, 0.006, ["outlet"])]
)
def test_crop_from_a_larger_bed(recovers, tmp_path, start, end, ends):
    table = pd.read_csv(ROOT / "cases/validation/samples.csv")[:3000]
    table = table[table["y (m)"].between(start, end)].assign(**{"y (m)": lambda t: t["y (m)"] - start})
    bed = case(
        BLANKET,
        bed={"length": f"{end - start} m", "unknown_ends": ends} | {f"{e}_section": None for e in ends},
    )
    truth = {"permeability": 9.95e-10, "conductivity": 0.35}
    recovers(write(tmp_path, bed, truth, table), truth, 3e-3)


def test_one_law_for_several_cases_predicts_one_left_out(recovers, tmp_path):
    truth = {"permeability": 1e-9, "conductivity": 0.7, "conductivity_slope": 5e-4}
    for name, T in (("fit_a", 400), ("fit_b", 800), ("unseen", 600)):
        bed = case(BLANKET, inlet__temperature=f"{T} K", parameters__reference_temperature="700 K")
        known_answer(tmp_path / name, bed, truth, count=500)
    joint = case(
        {
            "problem": "packed-bed",
            "conditions": [{"case": "../fit_*"}, {"case": "../unseen", "hold_out": True}],
        },
        parameters__reference_temperature="700 K",
    )
    result = recovers(write(tmp_path / "joint", joint, truth), truth, 3e-3)
    table = result.tables["conditions"].set_index("condition")
    assert (
        table["held out"].to_list() == [False, False, True] and table.loc["unseen", "T rms error (K)"] < 0.1
    )
    data = pd.read_csv(tmp_path / "fit_b/samples.csv")
    assert pinnbeds.predict(result.folder, data, condition="fit_b")["T (K)"].to_numpy() == pytest.approx(
        data["T (K)"], abs=2
    )
    with pytest.raises(InputError, match="condition=NAME"):
        pinnbeds.predict(result.folder, data)


def test_laboratory_example_brackets_the_values_it_was_simulated_with(invert):
    summary = invert(ROOT / "cases/heated_tube").summary
    assert summary["converged"]
    for name, value in {"permeability": 8.6e-9, "conductivity": 0.55, "wall_coefficient": 95.0}.items():
        found = summary["parameters"][name]
        assert abs(found["value"] - value) < found["std"] < 0.1 * value
