import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bed_cases import BLANKET, ROOT, case, correlated_noise, known_answer, random_bed, solved, write

import pinnbeds
from pinnbeds.bed.simulation import sample

VALIDATION, PORES = ROOT / "cases/validation", Path(__file__).parent / "pore_scale"
TRUTH = {"permeability": 9.95e-10, "conductivity": 0.35}


@pytest.mark.parametrize("seed", range(3))
def test_validation_case(recovers, seed):
    recovers(VALIDATION, TRUTH, 1e-3, seed=seed)


@pytest.mark.parametrize("seed", range(3))
def test_pore_scale_data_gives_the_least_squares_answer(recovers, seed):
    expected = json.loads((PORES / "expected.json").read_text())
    summary = recovers(PORES, {name: expected[name] for name in TRUTH}, 5e-3, seed=seed).summary
    assert summary["verification"]["pressure_drop"]["model"] == pytest.approx(
        expected["pressure_drop"], rel=5e-3
    )
    assert summary["verification"]["max_temperature"]["model"] == pytest.approx(
        expected["max_temperature"], rel=1e-2
    )


@pytest.mark.parametrize("draw", range(9))
def test_random_beds(recovers, tmp_path, draw):
    bed, truth = random_bed(draw)
    recovers(known_answer(tmp_path, bed, truth, count=1500), truth, 3e-3, seed=draw % 3)


def test_cold_fast_flow_between_two_walls(recovers, tmp_path):
    bed = case(BLANKET, inlet__velocity="0.5 m/s", inlet__temperature="300 K", walls__right="560 K")
    truth = {"permeability": 1e-10, "conductivity": 0.2}
    recovers(known_answer(tmp_path, bed, truth, count=1500), truth, 3e-3)


def test_same_seed_gives_the_same_result_in_one_process(invert):
    first, other, second = (invert(PORES, seed) for seed in (1, 2, 1))
    assert first.summary["parameters"] == second.summary["parameters"] != other.summary["parameters"]
    assert first.fields.identical(second.fields)


def test_scattered_velocities_and_absolute_pressures_change_nothing(recovers, tmp_path):
    rng, solution = np.random.default_rng(0), solved(case(BLANKET), TRUTH)
    table = sample(solution, 1500)
    table["p (Pa)"] += 120e3
    x, y = rng.uniform(0, 0.0125, 500), np.full(500, 0.01)
    v = solution.at({"x": x, "y": y}, "v") * rng.exponential(1, 500)
    face = pd.DataFrame({"x (m)": x, "y (m)": y, "u (m/s)": rng.normal(0, 0.05, 500), "v (m/s)": v})
    recovers(write(tmp_path, case(BLANKET), TRUTH, pd.concat([table, face])), TRUTH, 1e-3)


@pytest.mark.parametrize("length", [1e-7, 1e-3])
def test_errors_follow_the_scatter_of_repeats(invert, tmp_path, length):
    """If misfit is correlated over a pebble, errors that took it as independent would be far too small."""
    table, scores = sample(solved(case(BLANKET), TRUTH), 2000), []
    for repeat in range(12):
        noisy = correlated_noise(table, length, repeat)
        found = invert(write(tmp_path / "bed", case(BLANKET), TRUTH, noisy)).summary["parameters"][
            "conductivity"
        ]
        scores.append((found["value"] - 0.35) / found["std"])
    assert 0.4 < np.sqrt(np.mean(np.square(scores))) < 1.6


def test_prediction_restores_the_network(invert):
    result = invert(VALIDATION)
    data = pd.read_csv(VALIDATION / "samples.csv")[:300]
    data.loc[7, "y (m)"] = 0.5
    predicted = pinnbeds.predict(result.folder, data[["x (m)", "y (m)"]])
    assert predicted["T (K)"].isna().to_list() == [row == 7 for row in range(300)]
    error = (predicted - data).abs().max()
    assert error["T (K)"] < 0.3 and error["p (Pa)"] < 0.01
    assert (predicted["rho (kg/m^3)"] * predicted["T (K)"]).dropna().to_numpy() == pytest.approx(
        480.19 * 0.12
    )


def test_every_cross_section_passes_the_inlets_mass_flow(invert):
    fields = invert(VALIDATION).fields.isel(y=slice(8, None))
    assert (fields.v / fields["T"]).integrate("x").to_numpy() == pytest.approx(0.0125 * 0.05 / 700, rel=1e-3)
    assert np.abs(fields.u.isel(x=[0, -1])).max() < 1e-12


def test_papers_recipe_trains_and_is_not_trusted_early(invert, tmp_path):
    folder = write(tmp_path / "bed", case(BLANKET), TRUTH, pd.read_csv(VALIDATION / "samples.csv")[:200])
    result = invert(folder, training={"method": "paper", "steps": 300})
    assert not result.summary["converged"] and "disagree" in result.summary["reasons"][0]
    assert result.history.step.iloc[-1] == 300
    assert result.history.loss_data.iloc[-1] < result.history.loss_data.iloc[0] / 3
    assert result.summary["misfit"]["T"]["points"] == 200
    observed = result.tables["observations"].query("kind == 'T'")
    assert np.std(observed.model - observed.data) < 0.5 * np.std(observed.data)


def test_gas_whose_pressure_falls_by_a_tenth(recovers, tmp_path):
    """Unless the case says where fluid.pressure holds, the error bar covers each choice."""
    truth = {"permeability": 2e-12, "conductivity": 0.7}
    folder = known_answer(tmp_path, case(BLANKET, fluid__pressure_at="outlet"), truth, count=500)
    found = recovers(folder, truth, 0.06, fluid__pressure_at=None).summary["parameters"]["permeability"]
    assert abs(found["value"] - 2e-12) < 2.1 * found["std"] < 0.07 * 2e-12
