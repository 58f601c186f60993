"""A sweep on this machine's cores.

One fresh process, the foreman, imports TensorFlow and then forks the workers, so that they share
that import and its memory. The caller's process may have threads, which a fork would lose. joblib's
loky starts the foreman, so a script needs no main guard.

Each worker has one case at a time, because a shared pool loses every case under way when one
process dies.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Connection, wait
from typing import Any

import joblib
from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.reduction import dumps

from pinnbeds.api.jobs import Job, Outcome, failure, perform
from pinnbeds.api.running import read_inputs
from pinnbeds.api.runtime import THREAD_VARIABLES, favour_imports
from pinnbeds.io.case import Case
from pinnbeds.process import environment

_MOST_BY_DEFAULT = 8
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
"""Or glibc would hand each large array back to the system, and fault its pages in again for the next."""
_FORKS = sys.platform == "linux"
"""Windows cannot fork, and macOS's own libraries do not survive it. There each worker imports for itself."""


def on_processes(
    jobs: Iterable[Job], count: int, workers: int | None, sample: Case | None, meanwhile: Callable[[], object]
) -> Generator[Outcome, None, None]:
    """Yield outcomes as they come.

    While the foreman loads what the ``sample`` needs, the ``count`` jobs are made and ``meanwhile`` runs.
    """
    cores, context = joblib.cpu_count(), get_context("loky")
    workers = max(1, min(workers or min(cores, _MOST_BY_DEFAULT), count))
    threads = max(1, cores // workers)
    limits = {name: str(threads) for name in THREAD_VARIABLES if threads == 1 or name not in os.environ}
    pipe, theirs = context.Pipe()
    foreman = context.Process(target=_lead, args=(theirs, workers, sample), env=_KEEP_MEMORY | limits)
    foreman.start()
    theirs.close()
    messages = {}
    try:
        for job in jobs:
            try:
                messages[job.name] = bytes(dumps(job))
            except Exception as error:  # a case may hold something that cannot be sent
                yield failure(job.name, error)
        meanwhile()
        with contextlib.suppress(EOFError, ConnectionError):
            pipe.send(messages)
            while messages:
                yield (outcome := pipe.recv())
                del messages[outcome.name]
    finally:
        status = _stop(pipe, foreman)
    yield from (Outcome(name, "failed", _cause_of_death(status)) for name in messages)


def _lead(pipe: Connection, workers: int, sample: Case | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the caller ends the foreman, and it the workers
    favour_imports()
    if sample and _FORKS:
        _preload(sample)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with (
        contextlib.suppress(EOFError, ConnectionError, SystemExit),
        contextlib.closing(_dispatch(deque(pipe.recv().items()), workers, pipe)) as outcomes,
    ):
        for outcome in outcomes:
            pipe.send(outcome)
    os._exit(0)  # unloading TensorFlow would keep the caller waiting


def _preload(sample: Case) -> None:
    """Only a built-in problem is known here. A fault in the sample shows in its own job."""
    with contextlib.suppress(Exception):
        problem = read_inputs(sample).problem
        with environment(CUDA_VISIBLE_DEVICES=""):  # CUDA does not survive a fork
            problem.preload()
    for module in ("api.results", "io.result_vtu"):
        importlib.import_module(f"pinnbeds.{module}")
    gc.freeze()


def _dispatch(
    waiting: deque[tuple[str, bytes]], workers: int, caller: Connection
) -> Generator[Outcome, None, None]:
    processes: dict[Connection, Any] = {}
    busy: dict[Connection, str] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                pipe = next((pipe for pipe in processes if pipe not in busy), None)
                if pipe is None:
                    pipe, processes[pipe] = _start([caller, *processes])
                busy[pipe], message = waiting.popleft()
                with contextlib.suppress(ConnectionError):  # a dead worker shows when its pipe is read
                    pipe.send_bytes(message)
            ready = wait(busy)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                name = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                except (EOFError, ConnectionError):
                    outcome = Outcome(name, "failed", _cause_of_death(_stop(pipe, processes.pop(pipe))))
                yield outcome
    finally:
        for process in processes.values():
            process.terminate()
        for process in processes.values():
            process.join()


def _start(open_pipes: list[Connection]) -> tuple[Connection, Any]:
    context = multiprocessing.get_context("fork") if _FORKS else get_context("loky")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, [ours, *open_pipes] if _FORKS else []))
    process.start()
    theirs.close()
    return ours, process


def _stop(pipe: Connection, process: Any) -> int:
    process.join(5 if pipe.poll() else 0)  # one that has hung up is given time to exit
    process.terminate()
    process.join()
    pipe.close()
    return process.exitcode


def _serve(pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for other in inherited:  # or nobody would notice when their owners die
        other.close()
    favour_imports()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send(perform(pipe.recv()))


def _cause_of_death(status: int) -> str:
    if status < 0:
        name = signal.Signals(-status).name
        return f"its worker was killed by {name}: sweep again, with fewer --jobs if memory ran out"
    return f"its worker died with exit status {status}: run the case alone to see why"
