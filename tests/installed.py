"""Install pinnbeds in a fresh environment outside the checkout, and do the main job there.

    python tests/installed.py [wheel] [sdist] [git]

The wheel is built from the sdist, so it proves both complete. uv installs if it is on the PATH.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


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


def check(kind, scratch):
    call(sys.executable, "-m", "venv", "venv", cwd=scratch)
    python, pinnbeds = scratch / "venv/bin/python", scratch / "venv/bin/pinnbeds"
    uv = shutil.which("uv")
    install = [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install"]
    call(*install, source(kind, scratch), cwd=scratch)

    call(pinnbeds, "new", "bed", cwd=scratch)
    call(pinnbeds, "run", "bed", cwd=scratch)
    results = scratch / "bed/results"
    assert json.loads((results / "summary.json").read_text())["converged"]
    assert "data:image/png" in (results / "report.html").read_text(encoding="utf-8")
    for example in ("validation", "heated_tube", "channel_case1"):
        call(pinnbeds, "new", example, "--example", example, cwd=scratch)
        call(pinnbeds, "check", example, cwd=scratch)
    # Without the extras, each refusal must name the one to install.
    assert "[simulate]" in call(pinnbeds, "simulate", "pores", "bed", "--out", "pores", cwd=scratch, status=2)
    assert "[cluster]" in call(pinnbeds, "sweep", "bed", "--scheduler", "127.0.0.1:0", cwd=scratch, status=2)


if __name__ == "__main__":
    for kind in sys.argv[1:] or ["wheel"]:
        with tempfile.TemporaryDirectory() as scratch:
            check(kind, Path(scratch))
        print(f"{kind}: new and run work")
