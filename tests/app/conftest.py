import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from line_problem import Line, write_case

import pinnbeds
from pinnbeds.cli import main


@pytest.fixture(autouse=True)
def _line_problem(monkeypatch):
    monkeypatch.setattr("pinnbeds.problems._registered", {})
    pinnbeds.register(Line())


@pytest.fixture
def case(tmp_path):
    return write_case(tmp_path / "line")


@pytest.fixture
def command():
    """Run the command line in this process. An exception that escapes it fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def checkout(tmp_path):
    """A scratch copy of the examples, laid out as in the checkout."""
    root = Path(__file__).parents[2]
    shutil.copytree(root / "cases", tmp_path / "cases", ignore=shutil.ignore_patterns("results"))
    shutil.copytree(root / "data", tmp_path / "data")
    return tmp_path
