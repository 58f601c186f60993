"""pinnbeds as a guest in a process with settings of its own."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

import pinnbeds
from pinnbeds.process import one_blas_thread

SCRIPT = """
import gc, logging, os, sys
from concurrent.futures import ThreadPoolExecutor
import pinnbeds

def state():
    collector = gc.get_freeze_count(), gc.isenabled(), gc.get_threshold(), gc.callbacks[:]
    return dict(os.environ), collector, logging.root.handlers[:]

before = state()
with ThreadPoolExecutor(2) as pool:
    assert all(pool.map(lambda out: pinnbeds.run(sys.argv[1], out, report=False).converged, "ab"))
pinnbeds.run(sys.argv[1], "c", report=False)
assert state() == before, set(os.environ.items()) ^ set(before[0].items())

from pinnbeds.training.backend import dde, tf
assert dde.config.default_float() == tf.keras.backend.floatx() == "float32"
dde.config.set_default_float("float64")
assert tf.keras.layers.Dense(1).dtype == "float64"
tf.get_logger().warning("the user's own warning")
"""


def test_runs_under_mpirun_and_another_keras_leave_no_trace(tmp_path):
    settings = {"OMPI_COMM_WORLD_SIZE": "2", "KERAS_BACKEND": "torch", "DDE_BACKEND": "pytorch"}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("KMP_", "TF"))}
    command = [sys.executable, "-c", SCRIPT, pinnbeds.new(tmp_path / "bed", "validation")]
    ended = subprocess.run(command, cwd=tmp_path, env=inherited | settings, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr == "WARNING:tensorflow:the user's own warning\n"


def test_overlapping_threads_give_the_blas_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def borrow(seconds):
        with one_blas_thread():
            time.sleep(seconds)
            return threads()

    def allow(count):  # threadpoolctl lets no other thread change a limit while this one lives
        with ThreadPoolExecutor(1) as pool:
            pool.submit(threadpool_limits, count, "blas")

    before = max(threads())
    allow(2)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert (list(pool.map(borrow, [0.1, 0.3])), threads()) == ([{1}, {1}], {2})
    finally:
        allow(before)


def test_a_seeded_block_leaves_the_global_generator_where_it_was():
    from pinnbeds.training.backend import seeded

    np.random.seed(5)
    with seeded(1):
        inside = np.random.random()
    assert (inside, np.random.random()) == tuple(np.random.RandomState(seed).random() for seed in (1, 5))


def test_what_a_sweep_loads_before_it_forks_starts_no_tensorflow_threads():
    """TensorFlow refuses the setting once it has started them, and a forked worker would hang."""
    script = """
import sys
from pinnbeds.problems import lookup
lookup("packed-bed").preload()
sys.modules["tensorflow"].config.threading.set_inter_op_parallelism_threads(3)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
