"""Flip each sign in the bed's equations and laws in turn, and see that a solution in closed form notices.

    python benchmarks/bed_flipped_signs.py

Each flip is made in a copy of the package. It takes about five minutes.
"""

import ast
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = "equations.py", "laws.py"
TESTS = [
    ["tests/bed/test_exact.py", "-k", "finite_elements"],
    ["tests/bed/test_exact.py", "-k", "network"],
    ["tests/transient/test_known_answers.py"],
]
"""The quickest first."""


def signs(tree):
    """The sums, differences and negations, apart from the table's scales, an index and a floor above zero."""
    for top in tree.body:
        if isinstance(top, ast.Assign) and top.targets[0].id == "_TABLE":
            continue
        for node in ast.walk(top):
            is_sign = isinstance(getattr(node, "op", None), ast.Add | ast.Sub | ast.USub)
            is_floor = ast.unparse(node).endswith("+ 1e-30")
            if is_sign and not is_floor and not isinstance(getattr(node, "operand", None), ast.Constant):
                yield node


def is_noticed(copy):
    environment = os.environ | {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": "1"}
    for tests in TESTS:
        command = [sys.executable, "-m", "pytest", "-xq", "-p", "no:cacheprovider", *tests]
        if status := subprocess.run(command, cwd=copy, env=environment, capture_output=True).returncode:
            assert status == 1, f"pytest ended with status {status}"
            return True
    return False


def main():
    missed = count = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("pinnbeds", "tests", "benchmarks", "cases/validation"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        assert not is_noticed(copy), "the tests fail with no sign flipped"
        for name in FILES:
            file = copy / "pinnbeds/bed" / name
            source = file.read_text(encoding="utf-8")
            for number, _ in enumerate(signs(ast.parse(source))):
                node = list(signs(tree := ast.parse(source)))[number]
                text = ast.unparse(node)
                node.op = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.USub: ast.UAdd}[type(node.op)]()
                file.write_text(ast.unparse(tree), encoding="utf-8")
                noticed = is_noticed(copy)
                count, missed = count + 1, missed + (not noticed)
                print(f"{'noticed' if noticed else 'MISSED '} {name}:{node.lineno} {text}", flush=True)
            file.write_text(source, encoding="utf-8")
    print(f"{count - missed} of {count} flipped signs fail a test")


if __name__ == "__main__":
    main()
