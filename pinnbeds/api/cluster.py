"""A sweep on dask.distributed, whose workers see the same files.

Each case is pinned to one worker. Left alone, dask would retry a case that kills its worker on
the next ones, and run several cases in the threads of one TensorFlow.
"""

import os
import time
from collections import deque
from collections.abc import Generator, Sequence
from typing import Any

from pinnbeds.api.jobs import Job, Outcome, failure, perform
from pinnbeds.api.runtime import THREAD_VARIABLES
from pinnbeds.errors import InputError, require

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 120


def on_cluster(jobs: Sequence[Job], address: str, most: int | None) -> Generator[Outcome, None, None]:
    """Yield outcomes as they come, with at ``most`` that many cases under way."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: {error}: check that a dask scheduler listens there"
        ) from None
    waiting = deque(jobs)
    busy: dict[str, tuple[Job, Any]] = {}
    seen = time.monotonic()
    with client:
        while waiting or busy:
            try:
                threads = client.nthreads() if client.status == "running" else None
            except OSError:
                threads = None
            if threads is None or (not threads and time.monotonic() - seen > _WORKERLESS_SECONDS):
                reason = f"the scheduler at {address} is gone or has no workers: start them and sweep again"
                for job in [*(job for job, _ in busy.values()), *waiting]:
                    yield Outcome(job.name, "failed", reason)
                return
            seen = time.monotonic() if threads else seen

            for worker, (job, future) in list(busy.items()):
                if future.done() or worker not in threads:
                    del busy[worker]
                    yield _outcome(job, future, worker, alive=worker in threads)
            for worker in threads:
                if waiting and worker not in busy and len(busy) < (most or len(threads)):
                    job = waiting.popleft()
                    busy[worker] = (
                        job,
                        client.submit(_perform, job, threads[worker], workers=[worker], pure=False),
                    )
            time.sleep(0.05)


def _outcome(job: Job, future: Any, worker: str, alive: bool) -> Outcome:
    if not alive:
        future.cancel()
        return Outcome(job.name, "failed", f"its worker {worker} was killed or left: sweep again")
    try:
        return future.result(timeout=_CONNECT_SECONDS)
    except Exception as error:  # such as a worker without pinnbeds
        return failure(job.name, error)


def _perform(job: Job, threads: int) -> Outcome:
    from threadpoolctl import threadpool_limits

    for name in THREAD_VARIABLES:  # for libraries that the worker has yet to load
        os.environ.setdefault(name, str(threads))
    with threadpool_limits(threads):
        return perform(job)
