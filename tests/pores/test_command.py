"""``pinnbeds simulate pores`` as users meet it, and the data that it made for the shipped cases."""

import json
import shutil
from pathlib import Path

import meshio
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.spatial.distance import cdist

from pinnbeds.bed.case import BedCase
from pinnbeds.bed.conditions import Operating
from pinnbeds.bed.pores.plan import read_plan
from pinnbeds.bed.readings.observations import read_observations
from pinnbeds.cli import main
from pinnbeds.errors import InputError
from pinnbeds.io.case import read_case
from pinnbeds.io.outputs import file_hash

CASES = Path(__file__).parents[2] / "cases"
CASE = """\
problem = "packed-bed"  # my bed

[bed]
width = "3.5 mm"
length = "3 mm"
inlet_section = "3 mm"
outlet_section = "4 mm"
porosity = 0.5
heat_source = "20 MW/m^3"
pebble_diameter = "1 mm"
pebble_conductivity = "1.42 W/(m K)"

[fluid]
name = "helium"
pressure = "0.12 MPa"

[inlet]
velocity = "0.2 m/s"
temperature = "500 K"

[walls]
left = "600 K"
right = "symmetry"

[pores]
depth = "3 mm"
resolution = 7
samples = 2000
outlet_samples = 500
"""


def write_case(folder, text=CASE, name="case.toml"):
    (folder / name).write_text(text)
    return folder


def simulate(*words):
    return CliRunner().invoke(main, ["simulate", "pores", *map(str, words)], catch_exceptions=False)


def record(folder):
    return json.loads((folder / "pores.json").read_text())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = write_case(tmp_path_factory.mktemp("pores"))
    assert simulate(folder, "--field").exit_code == 0
    return folder


@pytest.fixture
def done(original, tmp_path):
    return shutil.copytree(original, tmp_path / "bed")


def test_the_case_is_ready_to_run_and_keeps_what_was_typed(original):
    case, made = read_case(original), record(original)
    settings = case.validate(BedCase)
    observed = read_observations(Operating(case.name, case), settings.data, settings.bed)
    assert settings.bed.porosity == pytest.approx(made["porosity"], abs=5e-5)
    assert made["porosity"] == pytest.approx(0.5, abs=0.009)
    assert observed.pressure_drop == pytest.approx(made["pressure_drop"], rel=1e-4)
    assert observed.max_temperature == pytest.approx(made["max_temperature"], abs=1)
    assert set(observed.samples) == set("pTuv")
    lines = (original / "case.toml").read_text().splitlines()
    assert set(CASE.splitlines()) - set(lines) == {"porosity = 0.5"}
    assert lines[0].endswith("bed.porosity was 0.5.")


def test_samples_have_pressure_in_the_gas_and_superficial_velocity(original):
    samples, pebbles = pd.read_csv(original / "samples.csv"), pd.read_csv(original / "pebbles.csv").to_numpy()
    inner, face = samples[:2000], samples[2000:]
    gas = (cdist(inner.iloc[:, :3], pebbles[:, :3]) > pebbles[:, 3]).all(axis=1)
    assert inner["T (K)"].notna().all() and inner["p (Pa)"][~gas].isna().all()
    assert inner["p (Pa)"][gas].notna().mean() > 0.98
    drop = record(original)["pressure_drop"]
    assert inner["p (Pa)"].dropna().between(-0.1 * drop, 1.1 * drop).all()
    assert len(face) == 500 and (face["y (m)"] == 0.003).all()
    leaving = inner["T (K)"][inner["y (m)"] > 0.0027].mean()
    assert face["v (m/s)"].mean() == pytest.approx(0.2 * leaving / 500, rel=0.03)


def test_the_field_opens_with_each_value_in_its_place(original):
    mesh, pebbles = meshio.read(original / "field.vtk"), pd.read_csv(original / "pebbles.csv").to_numpy()
    centres = mesh.points[mesh.cells[0].data].mean(axis=1)
    fields = {name: np.squeeze(values[0]) for name, values in mesh.cell_data.items()}
    deep = (cdist(centres, pebbles[:, :3]) < 0.3e-3).any(axis=1)
    assert (fields["solid"][deep] == 1).all() and not fields["velocity"][deep].any()
    assert np.isnan(fields["p"][deep]).all()
    assert fields["T"].max() == pytest.approx(record(original)["max_temperature"], abs=0.01)
    entering = fields["velocity"][centres[:, 1] == centres[:, 1].min()]
    assert entering[:, 1].mean() == pytest.approx(0.2, rel=0.02)


def test_a_copy_without_hidden_files_is_remade_unchanged(done):
    for hidden in done.glob(".pinnbeds-*"):
        hidden.unlink()
    before = contents(done)
    assert simulate(done).exit_code == 0
    assert before.items() <= contents(done).items()


def test_a_changed_case_gets_its_new_pressure_drop(done):
    before = record(done)["pressure_drop"]
    write_case(done, (done / "case.toml").read_text().replace("0.2 m/s", "0.1 m/s"))
    assert simulate(done).exit_code == 0
    assert read_case(done).validate(BedCase).data.pressure_drop == pytest.approx(before / 2, rel=0.1)
    assert (done / "case.toml").read_text().count("Before") == 1


def test_the_same_pebbles_from_a_file_give_the_same_bed_in_a_new_case(done, tmp_path):
    before, out = contents(done), tmp_path / "new"
    result = simulate(done, "--out", out, "--set", "pores.packing=pebbles.csv", "--set", "bed.porosity=0.3")
    assert result.exit_code == 0 and contents(done) == before
    assert record(out)["pressure_drop"] == pytest.approx(record(done)["pressure_drop"], rel=2e-3)
    case = read_case(out)
    assert case.document["bed"]["porosity"] == pytest.approx(read_plan(case).porosity, abs=5e-5)


def test_a_new_case_can_be_simulated_in_its_turn_but_never_lands_on_another(done, tmp_path):
    out = tmp_path / "new"
    assert simulate(done, "--out", out).exit_code == 0
    before = contents(out)
    assert simulate(out).exit_code == 0 and contents(out) == before
    before = contents(done)
    assert simulate(out, "--out", done).exit_code == 2 and contents(done) == before


def test_pebbles_written_earlier_survive_as_the_packing(done):
    write_case(done, (done / "case.toml").read_text().replace("[pores]", '[pores]\npacking = "pebbles.csv"'))
    pebbles = (done / "pebbles.csv").read_bytes()
    assert simulate(done).exit_code == 0
    assert (done / "pebbles.csv").read_bytes() == pebbles
    assert simulate(done, "--field").exit_code == 0
    assert (done / "pebbles.csv").read_bytes() == pebbles


def test_case_files_in_one_folder_keep_their_own_samples(done):
    before = contents(done)
    write_case(done, 'extends = "case.toml"\ninlet.velocity = "0.1 m/s"\n', "slow.toml")
    assert simulate(done / "slow.toml").exit_code == 0
    assert before.items() <= contents(done).items()
    assert read_case(done / "slow.toml").document["data"]["file"] == "slow-samples.csv"


@pytest.mark.parametrize(
    ("data", "name"),
    [("", "samples.csv"), ("", "pores.json"), ('[data]\nfile = "rig.csv"\n', "rig.csv")],
)
def test_a_users_data_is_never_displaced(tmp_path, data, name):
    write_case(write_case(tmp_path, CASE + data), "x,y,T\n1,2,3\n", name)
    before, result = contents(tmp_path), simulate(tmp_path)
    assert result.exit_code == 2 and "--out" in result.stderr and contents(tmp_path) == before


def test_overrides_need_a_new_case(tmp_path):
    result = simulate(write_case(tmp_path), "--set", "inlet.velocity=0.1 m/s")
    assert result.exit_code == 2 and "--out" in result.stderr


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"pores.resolution": 900}, "GB are free"),
        ({"bed.pebble_diameter": "1 um"}, "GB are free"),
        ({"bed.pebble_diameter": "1 cm"}, "3 pebbles wide"),
        ({"bed.pebble_diameter": None}, "pebble_diameter: missing"),
        ({"bed.pebble_conductivity": None}, "pebble_conductivity: missing"),
        ({"bed.pebble_conductivity": "200 W/(m K)"}, "contacts"),
        ({"bed.pebble_conductivity": "10 W/(m K)"}, "need 19 cells across"),
        ({"bed.porosity": 0.32}, "do not pack"),
        ({"bed.shape": "tube", "bed.width": None, "bed.radius": "5 mm"}, "rectangular"),
        ({"bed.inlet_section": None}, "inlet_section.*two pebble diameters"),
        ({"inlet.velocity": "30 m/s"}, "Reynolds number is"),
        ({"inlet.velocity": "2 m/s"}, "cells across a pebble"),
        ({"walls.right": {"ambient": "300 K"}}, "resolves the wall"),
        ({"pores.axes": "xzy"}, "name it as packing"),
        ({"problem": "tinn"}, "packed-bed"),
        ({"pores.packing": "absent.csv"}, "correct pores.packing"),
        ({"pores.packing": "pebbles.csv", "bed.pebble_diameter": "2 mm"}, "up to 0.001 m across"),
        ({"pores.packing": "pebbles.csv", "bed.length": "6 mm"}, "leave part of the bed empty"),
        ({"pores.packing": "pebbles.csv", "walls.right": "adiabatic"}, "through it"),
    ],
)
def test_what_cannot_be_solved_is_refused_before_solving(original, overrides, message):
    with pytest.raises(InputError, match=message):
        read_plan(read_case(original, overrides))


@pytest.mark.parametrize("speed", ["005", "010", "015", "020", "025"])
@pytest.mark.parametrize("temperature", [300, 500, 700, 900])
def test_each_blanket_case_states_what_was_simulated(speed, temperature):
    folder = CASES / f"blanket_u{speed}_T{temperature}"
    settings, made = read_case(folder).validate(BedCase), record(folder)
    assert (settings.inlet.velocity, settings.inlet.temperature) == (int(speed) / 100, temperature)
    assert settings.bed.porosity == pytest.approx(made["porosity"], abs=5e-5)
    assert settings.data.pressure_drop == pytest.approx(made["pressure_drop"], rel=1e-4)
    assert file_hash(folder / "samples.csv") == made["samples_sha256"]
    assert max(made["mass_imbalance"], made["energy_imbalance"]) < 0.005
