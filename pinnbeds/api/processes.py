"""A sweep on this machine's cores.

Each worker is a process of its own with one case at a time, because a shared pool loses every
case under way when one process dies. joblib's loky starts them, so a script needs no main guard.
"""

import contextlib
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

import joblib
from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.reduction import dumps

from pinnbeds.api.jobs import Job, Outcome, failure, perform
from pinnbeds.api.runtime import THREAD_VARIABLES, favour_imports

_MOST_BY_DEFAULT = 8  # each worker holds its own TensorFlow, of about 1 GB


def on_processes(
    jobs: Sequence[Job], workers: int | None, meanwhile: Callable[[], object]
) -> Generator[Outcome, None, None]:
    """Yield outcomes as they come. ``meanwhile`` is called while the workers start."""
    cores = joblib.cpu_count()
    workers = min(workers or min(cores, _MOST_BY_DEFAULT), len(jobs))
    waiting = deque(jobs)
    processes: dict[Connection, Any] = {}
    busy: dict[Connection, Job] = {}
    done: list[Outcome] = []

    def dispatch() -> None:
        while waiting and len(busy) < workers:
            job = waiting.popleft()
            try:
                message = dumps(job)
            except Exception as error:  # a user's problem may hold something that cannot be sent
                done.append(failure(job.name, error))
                continue
            pipe = next((pipe for pipe in processes if pipe not in busy), None)
            if pipe is None:
                pipe, process = _start(max(1, cores // workers))
                processes[pipe] = process
            busy[pipe] = job
            with contextlib.suppress(ConnectionError):  # a dead worker shows when its pipe is read
                pipe.send_bytes(message)

    try:
        dispatch()
        meanwhile()
        while busy or done:
            ready = wait(busy) if busy else []
            for pipe in [pipe for pipe in busy if pipe in ready]:
                job = busy.pop(pipe)
                try:
                    done.append(pipe.recv())
                except (EOFError, ConnectionError):
                    done.append(
                        Outcome(job.name, "failed", _cause_of_death(_stop(pipe, processes.pop(pipe))))
                    )
            dispatch()
            while done:
                yield done.pop(0)
    finally:
        for pipe, process in processes.items():
            _stop(pipe, process)


def _start(threads: int) -> tuple[Connection, Any]:
    context = get_context("loky")
    ours, theirs = context.Pipe()
    limits = {name: str(threads) for name in THREAD_VARIABLES if threads == 1 or name not in os.environ}
    process = context.Process(target=_serve, args=(theirs,), env=limits)
    process.start()
    theirs.close()
    return ours, process


def _stop(pipe: Connection, process: Any) -> int:
    process.join(5 if pipe.poll() else 0)  # one that has hung up is given time to exit
    process.terminate()
    process.join()
    pipe.close()
    return process.exitcode


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    favour_imports()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send(perform(pipe.recv()))


def _cause_of_death(status: int) -> str:
    if status < 0:
        name = signal.Signals(-status).name
        return f"its worker was killed by {name}: sweep again, with fewer --jobs if memory ran out"
    return f"its worker died with exit status {status}: run the case alone to see why"
