"""What TensorFlow's last word adds to the blanket's fit."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pinnbeds
from pinnbeds.training.model import Model

spent = {False: 0.0, True: 0.0}
linearise = Model.linearise


def timed(model, weights, theta, final=False):
    started = time.process_time()
    found = linearise(model, weights, theta, final)
    spent[final] += time.process_time() - started
    return found


if __name__ == "__main__":
    for run in ("first run", "second run", "third run"):
        spent.update({False: 0.0, True: 0.0})
        with TemporaryDirectory() as out, patch.object(Model, "linearise", timed):
            pinnbeds.run(Path(__file__).parents[1] / "cases/blanket_u015_T700", out, report=False)
        print(f"{run}: TensorFlow {spent[True]:.3f} s, NumPy's steps {spent[False]:.3f} s of processor time")
