"""Settings for a process that pinnbeds owns. No numerical library is imported here."""

import atexit
import gc

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
"""The libraries read these when they are imported."""


def favour_imports() -> None:
    """Collect garbage less often, and not at exit, in a process that pinnbeds owns.

    TensorFlow's import makes a million objects that all stay. Searching them took a quarter of a run.
    """
    gc.set_threshold(100_000, 5, 5)
    gc.callbacks.append(_spare_imports)
    atexit.register(gc.freeze)


def _spare_imports(phase: str, _: object) -> None:
    """So many new objects pile up only while the collector is off, as it is for that import."""
    if phase == "start" and gc.get_count()[0] > 2 * gc.get_threshold()[0]:
        gc.freeze()
