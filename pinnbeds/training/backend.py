"""DeepXDE on its TensorFlow backend, whatever the user's settings say, without the banners."""

import contextlib
import gc
import importlib
import io
import logging
import os
import random
import sys
import warnings
from collections.abc import Iterator

import numpy as np

from pinnbeds.errors import InputError
from pinnbeds.process import TURN, environment

__all__ = ["dde", "precision", "seeded", "tf"]

_SETTINGS = {
    "DDE_BACKEND": "tensorflow",
    "KERAS_BACKEND": "tensorflow",
    "TF_USE_LEGACY_KERAS": None,
    "TF_CPP_MIN_LOG_LEVEL": os.environ.get("TF_CPP_MIN_LOG_LEVEL", "3"),
    # mpirun sets this, and DeepXDE then insists on Horovod.
    "OMPI_COMM_WORLD_SIZE": None,
}


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """TensorFlow's C++ side writes to the descriptor, and a notebook's streams are not the descriptors."""
    sink, handlers, stderr = io.StringIO(), logging.root.handlers[:], os.dup(2)
    with open(os.devnull, "w") as null:
        os.dup2(null.fileno(), 2)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(sink):
            yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        logging.root.handlers[:] = handlers
        # A new handler keeps the stream that it finds.
        for name in ("tensorflow", "absl"):
            for handler in logging.getLogger(name).handlers if name in sys.modules else ():
                if isinstance(handler, logging.StreamHandler) and handler.stream is sink:
                    handler.setStream(sys.stderr)


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """The import makes a million lasting objects. Each full collection would spend 0.4 s walking them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


with environment(**_SETTINGS), _silenced(), _uncollected():
    # Imported before TensorFlow, it loads each part on first use. That saves a quarter of the whole import.
    importlib.import_module("tensorflow_probability")
    import deepxde as dde
    import tensorflow as tf
    from keras.src.backend.common import global_state

    _BACKENDS = {"DDE_BACKEND": dde.backend.backend_name, "KERAS_BACKEND": tf.keras.backend.backend()}

for _variable, _name in _BACKENDS.items():
    if _name != "tensorflow":
        raise InputError(f"the {_name} backend was imported earlier: set {_variable}=tensorflow before that")


@contextlib.contextmanager
def precision(dtype: str) -> Iterator[None]:
    """Set DeepXDE's and Keras's global float type for a block. Other threads wait for their turn."""
    with TURN:
        real, floatx, logger = dde.config.default_float(), tf.keras.backend.floatx(), tf.get_logger()
        # Until it is first asked for, the policy is unset and follows floatx. No public call can unset it.
        policy, level = global_state.get_global_attribute("dtype_policy"), logger.level
        try:
            _set_floats(dtype, dtype)
            tf.keras.mixed_precision.set_global_policy(dtype)
            logger.setLevel("ERROR")
            yield
        finally:
            _set_floats(real, floatx)
            global_state.set_global_attribute("dtype_policy", policy)
            logger.setLevel(level)


def _set_floats(deepxde: str, keras: str) -> None:
    """As ``dde.config.set_default_float``, which prints."""
    getattr(dde.config.real, f"set_{deepxde}")()
    tf.keras.backend.set_floatx(keras)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, which DeepXDE draws from. Python's and NumPy's then go on as they were."""
    with TURN, environment():
        python, numpy, earlier = random.getstate(), np.random.get_state(), dde.config.random_seed
        try:
            dde.config.set_random_seed(seed)
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)
            dde.config.random_seed = earlier
            tf.random.set_seed(earlier)
