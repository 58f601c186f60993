"""Install pinnbeds in a fresh environment outside the checkout, and do the main job there.

    python tests/installed.py [wheel] [sdist] [git] [--python 3.13] [--lowest]

The wheel is built from the sdist, so it proves both complete. uv installs the newest versions that
setup.cfg allows, or the lowest. With the lowest, the tests of reading and writing tables run too.
"""

import argparse
import configparser
import json
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
LOWEST_TESTS = "tests/tables", "tests/app/test_result_files.py"


def call(*words, cwd, status=0):
    ended = subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, text=True)
    if ended.returncode != status:
        sys.exit(f"{words} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    return ended.stdout + ended.stderr


def source(kind, scratch):
    if kind == "git":
        return f"git+{CHECKOUT.as_uri()}"
    call(sys.executable, "-m", "build", "--outdir", scratch / "dist", CHECKOUT, cwd=scratch)
    return next((scratch / "dist").glob({"wheel": "*.whl", "sdist": "*.tar.gz"}[kind]))


def check(kind, scratch, version, lowest):
    uv = sys.executable, "-m", "uv"
    call(*uv, "venv", "--python", version, "--no-python-downloads", "venv", cwd=scratch)
    python, pinnbeds = scratch / "venv/bin/python", scratch / "venv/bin/pinnbeds"
    install = *uv, "pip", "install", "--python", python
    if lowest:
        (setup := configparser.ConfigParser()).read(CHECKOUT / "setup.cfg")
        required = setup["options"]["install_requires"].strip().splitlines()
        call(*install, "--resolution", "lowest-direct", *required, cwd=scratch)
    call(*install, source(kind, scratch), cwd=scratch)

    call(pinnbeds, "new", "bed", cwd=scratch)
    call(pinnbeds, "run", "bed", cwd=scratch)
    results = scratch / "bed/results"
    assert json.loads((results / "summary.json").read_text())["converged"]
    assert "data:image/png" in (results / "report.html").read_text(encoding="utf-8")
    for example in ("validation", "heated_tube", "channel_case1", "channel_steady"):
        call(pinnbeds, "new", example, "--example", example, cwd=scratch)
        call(pinnbeds, "check", example, cwd=scratch)
    # Without the extras, each refusal must name the one to install.
    assert "[simulate]" in call(pinnbeds, "simulate", "pores", "bed", "--out", "pores", cwd=scratch, status=2)
    assert "[cluster]" in call(pinnbeds, "sweep", "bed", "--scheduler", "127.0.0.1:0", cwd=scratch, status=2)
    if lowest:
        call(*install, "pytest", "hypothesis", cwd=scratch)
        print(call(python, "-P", "-m", "pytest", "-q", *LOWEST_TESTS, cwd=CHECKOUT).splitlines()[-1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("kinds", nargs="*", default=["wheel"])
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--lowest", action="store_true")
    options = parser.parse_args()
    for kind in options.kinds:
        with tempfile.TemporaryDirectory() as scratch:
            check(kind, Path(scratch), options.python, options.lowest)
        print(f"{kind}, Python {options.python}{', lowest versions' * options.lowest}: new and run work")
