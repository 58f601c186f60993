"""Ships cases/ and data/ inside the package, for ``pinnbeds new``. The metadata is in setup.cfg."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithExamples(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        examples = Path(self.build_lib, "pinnbeds", "examples")
        shutil.rmtree(examples, ignore_errors=True)
        for folder in ("cases", "data"):
            unwanted = shutil.ignore_patterns("results", "simulated", ".*", "__pycache__", "*.vt?")
            shutil.copytree(folder, examples / folder, ignore=unwanted)


setup(cmdclass={"build_py": BuildWithExamples})
