"""The cost of a whole Python process."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu: float
    gigabytes: float
    """The peak of the largest process."""
    output: str


def measure(*arguments, statuses=(0,)):
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    if (code := os.waitstatus_to_exitcode(status)) not in statuses:
        sys.exit(f"exit status {code}: {' '.join(command)}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, output)


def compile_package():
    """As an installation does. A checkout's bytecode may be missing."""
    compileall.compile_dir(Path(__file__).parents[1] / "pinnbeds", quiet=1)


def seconds(*words):
    """Of a pinnbeds command."""
    return measure("-m", "pinnbeds", *words).seconds
