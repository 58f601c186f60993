"""Units and stated quantities. The sizes come from each unit's definition."""

from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from pinnbeds.io.stated import Accuracy, Stated, stated
from pinnbeds.io.tables import read_table
from pinnbeds.io.units import UNITS, conversion, to_si

PSI = 0.45359237 * 9.80665 / 0.0254**2
TYPED = {
    "m": {"mm": 1e-3, "MM": 1e-3, "µm": 1e-6, "inches": 0.0254, "millimeter": 1e-3, "nm": 1e-9},
    "m^2": {"darcy": 9.869233e-13, "D": 9.869233e-13, "mD": 9.869233e-16, "µm²": 1e-12, "nm^2": 1e-18},
    "K": {"°C": 274.15, "C": 274.15, "℃": 274.15, "ºC": 274.15, "deg C": 274.15, "degF": 460.67 / 1.8}
    | {"mK": 1e-3, "degR": 1 / 1.8},
    "Pa": {"KPa": 1e3, "bara": 1e5, "psia": PSI, "bar(a)": 1e5, "Mpa": 1e6, "mPa": 1e-3, "mmH2O": 9.80665}
    | {"barg": 201325, "psig": 101325 + PSI, "kPag": 102325, "kPa (g)": 102325, "mbar g": 101425}
    | {"MPaG": 1101325, "mmHg": 133.3224, "kgf/cm2": 98066.5, "N/mm2": 1e6},
    "Pa s": {
        "mPas": 1e-3,
        "uPa.s": 1e-6,
        "mPa·s": 1e-3,
        "Pa-s": 1,
        "cp": 1e-3,
        "Ns/m2": 1,
        "kg/m-s": 1,
        "µPas": 1e-6,
    },
    "J/(kg K)": {"J/kgK": 1, "kJ/kg-K": 1e3, "KJ/KgK": 1e3, "J/kg/K": 1, "J/g°C": 1e3, "J kg⁻¹ K⁻¹": 1}
    | {"Btu/lb-F": 4186.8},
    "W/(m K)": {"W/mK": 1, "W/m K": 1, "W m-1 K-1": 1, "W/(m °C)": 1, "W/m°C": 1, "w/mk": 1, "W/m-K": 1}
    | {"Wm-1K-1": 1, "mW/mK": 1e-3, "W/cmK": 100, "W/m℃": 1, "Btu/hr-ft-°F": 1.730735, "W/m/K": 1},
    "W/(m^2 K)": {"W/m2K": 1, "kW/m²°C": 1e3, "W/m^2/K": 1, "W/m**2/K": 1},
    "m^2 K/W": {"m2K/W": 1, "K cm2/W": 1e-4},
    "W/m^3": {"MW/m3": 1e6, "MW/m³": 1e6, "mW/cm3": 1e3},
    "kg/(m^2 s)": {"kg/m2s": 1, "kg/m2h": 1 / 3600, "kg m-2 s-1": 1},
    "m/s": {"ms-1": 1, "cm/sec": 0.01, "m/h": 1 / 3600},
    "1/m": {"1/mm": 1e3, "/m": 1, "m-1": 1},
    "1/K": {"1/°C": 1, "/degF": 1.8},
    "kg/s": {"kg/h": 1 / 3600, "Kg/Hr": 1 / 3600, "g/min": 1e-3 / 60, "t/h": 1 / 3.6},
    "m^3/s": {"L/min": 1e-3 / 60, "LPM": 1e-3 / 60, "m³/h": 1 / 3600, "ml/s": 1e-6, "cfm": 0.3048**3 / 60},
    "Nm^3/s": {"NL/min": 1e-3 / 60, "Nl/min": 1e-3 / 60, "Nm3/h": 1 / 3600, "Nm³/min": 1 / 60, "NL/s": 1e-3}
    | {"ln/min": 1e-3 / 60, "Nml/min": 1e-6 / 60},
    "Sm^3/s": {"SLPM": 1e-3 / 60, "slm": 1e-3 / 60, "sccm": 1e-6 / 60, "Sm3/h": 1 / 3600}
    | {"SCFM": 0.3048**3 / 60},
    "W": {"kW": 1e3, "w": 1, "mW": 1e-3},
    "W/m": {"kW/m": 1e3, "W/cm": 100},
    "s": {"ms": 1e-3, "hrs": 3600, "min": 60},
    "": {"%": 0.01},
}


@pytest.mark.parametrize("si", TYPED)
def test_each_spelling_has_its_size_and_no_other_dimension(si):
    for unit, size in TYPED[si].items():
        assert to_si(f"1 {unit}", si) == pytest.approx(size, rel=1e-6, abs=0), unit
        for other in TYPED.keys() - {si}:
            with pytest.raises(ValueError, match="wrong dimension"):
                to_si(f"1 {unit}", other)


def test_every_listed_unit_converts():
    assert all(conversion(unit, si)[0] > 0 for si, units in UNITS.items() for unit in units)


@pytest.mark.parametrize(("text", "si"), [("1 mpa", "Pa"), ("1 mw", "W"), ("1 mw/m3", "W/m^3")])
def test_milli_or_mega_is_not_guessed(text, si):
    with pytest.raises(ValueError, match="unit"):
        to_si(text, si)


def test_a_product_with_decibels_is_refused():
    with pytest.raises(ValueError, match="not a known unit"):
        to_si("1 dB K", "K")


def test_a_difference_has_no_zero():
    assert to_si("2 barg", "Pa", difference=True) == 2e5
    assert to_si("9 °F", "K", difference=True) == pytest.approx(5)


@pytest.mark.parametrize(("key", "si"), [("x", "m"), ("T", "K"), ("u", "m/s")])
def test_headers_read_the_same_spellings(key, si):
    for unit, size in TYPED[si].items():
        assert read_table(pd.DataFrame({f"{key} [{unit}]": [1]}), key).si(key) == pytest.approx([size])


@pytest.mark.parametrize("header", ["T_f", "T_c", "T_in", "T_g", "T_w"])
def test_a_subscript_is_no_unit(header):
    table = read_table(pd.DataFrame({header: [80]}), "T", columns={"T": header})
    assert table.columns["T"].unit is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("0129.,e-^*/() mKWsPa°", max_size=14))
def test_any_text_is_a_number_or_a_clear_refusal(text):
    try:
        assert isinstance(to_si(text, "m"), float)
    except ValueError as error:
        assert any(word in str(error) for word in ("quantity", "unit", "ambiguous", "too large"))


def read(entry, *units, **options):
    return TypeAdapter(Annotated[Stated, stated(*units, **options)]).validate_python(entry)


@pytest.mark.parametrize(
    ("entry", "units", "value", "unit", "accuracy"),
    [
        ("0.6 m/s +- 3 %", ["m/s"], 0.6, "m/s", Accuracy(0.03, True)),
        ("100 degC ± 1 K", ["K"], 373.15, "K", Accuracy(1)),
        ("100 +/- 2 °C", ["K"], 373.15, "K", Accuracy(2)),
        ("(100 ± 2) °C", ["K"], 373.15, "K", Accuracy(2)),
        ("2 barg +- 0.1", ["Pa"], 301325, "Pa", Accuracy(1e4)),
        ("40 W +- 0", ["K", "W/m^2", "W", "W/m"], 40, "W", Accuracy(0)),
        ("4 W/cm", ["K", "W/m^2", "W", "W/m"], 400, "W/m", None),
        ("60 NL/min ±1%", ["kg/s", "m^3/s", "Sm^3/s", "Nm^3/s"], 1e-3, "Nm^3/s", Accuracy(0.01, True)),
        (0.4, [""], 0.4, "", None),
        ("0.4 +- 0.01", [""], 0.4, "", Accuracy(0.01)),
        ("0.4 +- 5 %", [""], 0.4, "", Accuracy(0.05, True)),
        ("40 %", [""], 0.4, "", None),
    ],
)
def test_a_quantity_with_its_accuracy(entry, units, value, unit, accuracy):
    found = read(entry, *units)
    assert (found, found.unit, found.accuracy) == (pytest.approx(value), unit, accuracy)


HISTORY = {"time": ["0 s", "1 min", "61 s", "1 h"], "value": ["20 degC", "20 degC", "90 degC", "90 degC"]}


def test_a_table_holds_its_steps_and_shifts_as_a_whole():
    found = read(HISTORY | {"accuracy": "1 K"}, "K", along=("time",))
    assert found.curve(np.array([-5, 30, 60.5, 100, 1e6])) - 273.15 == pytest.approx([20, 20, 55, 90, 90])
    assert found.shifted(found.accuracy, 2).curve(30) == pytest.approx(295.15)
    law = {"temperature": ["0 degC", "100 degC"], "value": ["0.8 kJ/kgK", "1 kJ/kgK"]}
    assert read(law, "J/(kg K)", along=("temperature",)).curve(323.15) == pytest.approx(900)
    flow = read({"time": ["0 s", "9 s"], "value": ["1 g/s", "-2 g/s"]}, "kg/s", sign="any", along=("time",))
    assert flow.shifted(Accuracy(0.1, True), 1).curve.values == pytest.approx([1.1e-3, -2.2e-3])


@pytest.mark.parametrize(
    ("entry", "units", "message"),
    [
        ("100 degC +- 1 %", ["K"], "accuracy in K"),
        ("1 m +- 1 K", ["m"], "wrong dimension"),
        ("1 m +- -1 mm", ["m"], "negative"),
        ("1 m +-", ["m"], "not a quantity"),
        ("40 % +- 1 %", [""], "ambiguous"),
        ("5 kg", ["K", "W"], "'K' or 'W'"),
        ("-1 m", ["m"], "greater than 0"),
        (3, ["m"], "not a quantity"),
        (True, [""], "plain number"),
        ("1e999", [""], "too large"),
        (HISTORY, ["K"], "cannot vary with time"),
        (HISTORY | {"time": ["0 s"] * 4}, ["K"], "should rise"),
        (HISTORY | {"time": ["0 s"]}, ["K"], "one length"),
        (HISTORY | {"accuracy": "1 %"}, ["K"], "accuracy in K"),
        ({"value": "1 K"}, ["K"], "or a table"),
    ],
)
def test_refusals(entry, units, message):
    with pytest.raises(ValidationError, match=message):
        read(entry, *units)
