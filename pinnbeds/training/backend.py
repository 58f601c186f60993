"""DeepXDE on its TensorFlow backend, whatever the user's settings say, without the banners."""

import contextlib
import gc
import io
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator

from pinnbeds.errors import InputError

__all__ = ["dde", "precision", "tf"]


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """TensorFlow's C++ side writes to the descriptor, past ``sys.stderr``."""
    with tempfile.TemporaryFile("w") as sink, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        stderr = os.dup(2)
        os.dup2(sink.fileno(), 2)
        try:
            # A notebook's streams are not the descriptors. Loggers keep the one they find, so it stays open.
            with contextlib.redirect_stdout(None), contextlib.redirect_stderr(io.StringIO()):
                yield
        finally:
            sys.stderr.flush()
            os.dup2(stderr, 2)
            os.close(stderr)


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """The import makes a million lasting objects. Each full collection would spend 0.4 s walking them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if enabled:
            gc.enable()


os.environ["DDE_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
with _silenced(), _uncollected():
    import deepxde as dde
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    tf.config.list_logical_devices()

if dde.backend.backend_name != "tensorflow":
    raise InputError("DeepXDE was already imported on another backend: set DDE_BACKEND=tensorflow before it")


@contextlib.contextmanager
def precision(dtype: str) -> Iterator[None]:
    """Set DeepXDE's global float type for a block, so that problems can share a process."""
    before = dde.config.default_float()
    _set_float(dtype)
    try:
        yield
    finally:
        _set_float(before)


def _set_float(dtype: str) -> None:
    with contextlib.redirect_stdout(None):
        dde.config.set_default_float(dtype)
    # Keras keeps the policy of the first layer ever made, and casts every later layer's inputs to it.
    tf.keras.mixed_precision.set_global_policy(dtype)
