"""Which fields a bed has, and the shapes in which they are stored."""

import meshio
import numpy as np
import pandas as pd
import pytest
from bed_cases import TUBE, bessel_tube, case, solved, write

import pinnbeds
from pinnbeds.bed.figures.run import figures

DROP = 1.9e-5 * 0.6 * 0.2 / 1e-8


def test_pressure_test_has_no_heat_network_and_maps_no_temperature(tmp_path):
    base = case(
        TUBE, walls__outer="adiabatic", data__pressure_drop=f"{DROP} Pa", parameters__forchheimer="0 1/m"
    )
    result = pinnbeds.run(write(tmp_path / "bed", base, ["permeability"]))
    assert result.parameters["permeability"]["value"] == pytest.approx(1e-8)
    assert len(result.model["0.weights"]) == 1 and set(result.fields) == {"p", "p_solver", "v"}
    assert not {"temperature.png", "residuals.png"} & {file.name for file in result.folder.iterdir()}
    row = pinnbeds.predict(result.folder, pd.DataFrame({"y (m)": [0.05]})).iloc[0]
    assert [row["p (Pa)"], row["T (K)"], row["v (m/s)"]] == pytest.approx([0.75 * DROP, 293, 0.6])


def test_thermal_bed_in_plug_flow_needs_no_permeability_and_has_no_pressure():
    solution = solved(case(TUBE), {"conductivity": 0.7, "wall_coefficient": 90.0}, 0.5)
    assert set(solution.nodal) == {"T"}


def test_beds_of_different_lengths_each_keep_their_whole_field(tmp_path, invert):
    conditions = []
    for length in (0.2, 0.13, 0.07):
        r, y = (axis.ravel() for axis in np.meshgrid([0, 0.01, 0.02], [0.02, 0.04]))
        table = pd.DataFrame({"r (m)": r, "y (m)": y, "T (K)": bessel_tube(r, y, 0.7, 0.7, 90.0)})
        table.to_csv(tmp_path / f"{length}.csv", index=False)
        conditions.append({"bed": {"length": f"{length} m"}, "data": {"file": f"{length}.csv"}})
    result = invert(write(tmp_path, case(TUBE, conditions=conditions), ["conductivity", "wall_coefficient"]))
    stored = pinnbeds.load(result.folder).fields
    assert stored["T"].notnull().all()
    shortest = stored.sel(condition="3")
    assert shortest["y"].values[[0, -1]] == pytest.approx([0, 0.07])
    exact = bessel_tube(shortest["x"].values, np.full(65, 0.035), 0.7, 0.7, 90.0)
    assert shortest["T"].isel(row=32).values == pytest.approx(exact, abs=0.1)
    sheets = meshio.read(result.folder / "fields.vtu")
    assert sheets.points[sheets.point_data["condition"] == 2, 1].max() == pytest.approx(0.07)
    drawn = figures(pinnbeds.load(result.folder))
    assert all(drawn[name]().axes for name in ("temperature", "profiles"))


@pytest.mark.parametrize(("at", "zero"), [("outlet", 0.0), ("outlet", 3e5), ("inlet", 3e5), ("mean", 3e5)])
def test_crop_keeps_the_whole_beds_working_pressure(at, zero, tmp_path, invert):
    """By the isothermal square law, in a fifth of a bed whose drop is a tenth of its pressure."""
    squares = 2 * 3e5 * 0.4646e-6 * 293**0.66 * 0.6 / 4e-10
    outlet = {"outlet": 3e5, "inlet": np.sqrt(9e10 - squares), "mean": 3e5 - squares / 12e5}[at]
    r, y = np.random.default_rng(0).random((2, 200)) * [[0.025], [0.2]]
    p = np.sqrt(outlet**2 + squares * (0.9 - y)) - 3e5 + zero
    base = case(TUBE, fluid=None, walls__outer="adiabatic", bed__unknown_ends=["inlet", "outlet"])
    base = base.overridden({"fluid": {"name": "helium", "pressure": "3 bar", "pressure_at": at}})
    folder = write(
        tmp_path / "bed", base, ["permeability"], pd.DataFrame({"r (m)": r, "y (m)": y, "p (Pa)": p})
    )
    found = invert(folder, data__kind="simulated").parameters["permeability"]
    assert found["value"] == pytest.approx(4e-10, rel=1e-3)
