"""What the page, the closing table and the progress bar say."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pinnbeds.cli import common
from pinnbeds.progress import Counted
from pinnbeds.report.page import summary_html
from pinnbeds.report.text import as_text
from pinnbeds.report.typeset import typeset, with_error

TIMES = "\N{NO-BREAK SPACE}\N{MULTIPLICATION SIGN}\N{NO-BREAK SPACE}"
SUMMARY = {
    "name": "rig",
    "problem": "line",
    "converged": True,
    "parameters": {
        "permeability": {
            "value": 2e-9,
            "std": 1e-10,
            "unit": "m^2",
            "budget": {"<noise>": 6e-11, "flow": 8e-11},
        },
        "wall_coefficient": {"value": None, "std": None, "unit": "W/(m^2 K)", "interval": [250.0, None]},
    },
    "verification": {"drop": {"model": 10.1, "data": 10.0, "unit": "Pa"}},
    "headline": [["rms misfit", "0.5 K"]],
}


def test_the_page_leads_with_the_answer_its_budget_and_the_next_step():
    page = summary_html(SUMMARY)
    assert "<noise>" not in page and "^" not in page and "Figure" not in page
    text = html.unescape(re.sub(r"(<[^>]+>\s*)+", " ", page))
    order = [
        f"(2.00 ± 0.10){TIMES}10⁻⁹ m²",
        "at least 250 W/(m² K)",
        "flow 4 % 64 %",
        "<noise> 3 % 36 %",
        "flow: the rest would leave 3 %",
        "+1.00 %",
    ]
    places = [text.index(part) for part in order]
    assert places == sorted(places)


def test_the_closing_table_gives_the_main_sources_and_the_problems_own_advice():
    text = as_text(SUMMARY | {"next": ["add a sensor"]})
    assert re.search(r"permeability +2.00e-09 +1.0e-10 \(5 %\) +m\^2 +flow 4 %, <noise> 3 %", text)
    assert "at least 250" in text and text.endswith("Next: add a sensor")


def test_an_untrusted_answer_is_marked_and_follows_its_reasons():
    page = summary_html(SUMMARY | {"converged": False, "reasons": ["it misses"]})
    assert page.index("It misses") < page.index("Answer: do not use") < page.index("Use none of these")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.floats(-1, 1), st.floats(1e-6, 10), st.integers(-15, 12))
def test_a_printed_value_and_error_read_back(value, std, exponent):
    value, std = value * 10.0**exponent, std * 10.0**exponent
    pair, _, power = with_error(value, std).partition(f"{TIMES}10")
    scale = 10.0 ** int(power.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0)
    read = [scale * float(part) for part in pair.strip("()").split(" ± ")]
    assert read == pytest.approx([value, std], abs=0.051 * std)


def test_names_are_not_typeset():
    assert typeset("run_1e-3, x^0.75, gain=1e-3, column") == "run_1e-3, x^0.75, gain=1e-3, column"
    assert typeset("1.5e-05 kg/m^3 at 20 degC") == f"1.5{TIMES}10⁻⁵ kg/m³ at 20 °C"


def test_the_time_left_follows_the_pace_of_the_current_count(monkeypatch):
    countdown = common.Countdown()

    def left(now, done, total=100):
        monkeypatch.setattr(common.time, "monotonic", lambda: now)
        return countdown.left(Counted("step", done, total))

    assert [left(50, 0), left(60, 25), left(70, 100)] == ["", "about 30 s left", ""]
    assert [left(80, 0), left(140, 10)] == ["", "about 9 min left"]
