"""Runs one contender in a process of its own, on one thread, with caps on its time and memory. Linux only."""

import importlib
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

GIGABYTES = 4
OUT_OF_MEMORY = 3
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

Record = dict[str, Any]
T = TypeVar("T")


@dataclass
class Outcome:
    records: list[Record]
    cap: str | None
    """The cap that ended the process, in words."""


def run(job: Callable[..., Iterator[Record]], seconds: float, *arguments: object) -> Outcome:
    """What `job(seconds, *arguments)` yields in a child process. The job passes `seconds` on to `timed`."""
    command = [sys.executable, __file__, job.__module__, job.__name__, json.dumps([seconds, *arguments])]
    environment = {**os.environ, **ONE_THREAD}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, start_new_session=True) as child:
        try:
            output, _ = child.communicate()
        finally:
            # The child's process group also holds any R that it started.
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
    caps = {0: None, -signal.SIGALRM: f"hit the cap of {seconds:g} s", OUT_OF_MEMORY: f"hit the cap of {GIGABYTES} GB"}
    if child.returncode not in caps:
        raise RuntimeError(f"{job.__name__}{arguments} ended with status {child.returncode}")
    return Outcome([json.loads(line) for line in output.splitlines()], caps[child.returncode])


def timed(work: Callable[[], T], cap: float) -> tuple[float, T]:
    """The seconds that `work` takes, and its result. Past `cap` seconds the process ends."""
    signal.setitimer(signal.ITIMER_REAL, cap)
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds, result


def watch_memory(process: int | str = "self") -> Callable[[], float]:
    """A function that gives the megabytes by which the process's peak resident size has risen since now."""

    def peak() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024

    Path(f"/proc/{process}/clear_refs").write_text("5")
    before = peak()
    return lambda: peak() - before


def _serve(module: str, job: str, arguments: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (GIGABYTES << 30, GIGABYTES << 30))
    warnings.simplefilter("ignore")
    # Whatever a peer prints must not mix with the records.
    records = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        for record in getattr(importlib.import_module(module), job)(*json.loads(arguments)):
            print(json.dumps(record), file=records, flush=True)
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
