import runpy

from bed_cases import ROOT


def test_tables_of_keys_and_parameters_follow_the_code():
    script = runpy.run_path(str(ROOT / "docs/tables.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page.count("<!-- table:") == 6
    assert script["rewritten"](page) == page, "run python docs/tables.py"
