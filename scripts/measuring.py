"""Timing and printing for the benchmarks and the GPU report."""

import os
import platform
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numba

T = TypeVar("T")
ROOT = Path(__file__).resolve().parent.parent
PEERS = Path(os.environ.get("RIATA_PEERS", ROOT / ".peers"))
"""Where scripts/install_peers puts the environments `spot` and `storm`."""
CORPUS = os.environ.get("RIATA_CORPUS")
"""A folder of public problems."""
PEER_BYTES = 8 * 2**30
_POLL_SECONDS = 0.01
RIATA = (sys.executable, "-m", "riata")

# A child's peak memory starts at its parent's size, so a small process stands between them.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{status} {seconds} {peak * (1 if sys.platform == 'darwin' else 1024)}")
"""


class Run(NamedTuple):
    status: int
    seconds: float
    peak_bytes: int
    output: str

    @property
    def peak(self) -> str:
        return f"{self.peak_bytes / 2**20:,.0f} MiB"


def machine() -> str:
    versions = f"Python {platform.python_version()}, Numba {numba.__version__}"
    return f"{os.cpu_count()} cores, {platform.machine()}, {versions}"


def best_of(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least seconds that `work` took, and what it returned. With two or more repeats, that is warm."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        value = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), value


def run_command(command: Sequence[object], cwd: Path | None = None) -> Run:
    """Run a program to its end, and measure its wall time and peak memory."""
    with tempfile.NamedTemporaryFile("r") as figures:
        wrapped = [sys.executable, "-S", "-c", _MEASURE, figures.name, *map(str, command)]
        output = subprocess.run(wrapped, cwd=cwd, capture_output=True, text=True, check=True).stdout
        status, seconds, peak = figures.read().split()
    return Run(int(status), float(seconds), int(peak), output)


def run_limited(
    command: Sequence[object],
    seconds: float,
    *,
    cap_memory: bool = False,
    cancel: threading.Event | None = None,
    cwd: str | None = None,
) -> tuple[float, str | None]:
    """The wall time of a program and its output, which is None if the time limit or `cancel` ended it."""
    start = time.perf_counter()
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        list(map(str, command)), cwd=cwd, text=True, errors="replace", **streams
    ) as process:
        try:
            if cap_memory and hasattr(resource, "prlimit"):
                resource.prlimit(process.pid, resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
            while (left := start + seconds - time.perf_counter()) > 0 and not (cancel and cancel.is_set()):
                with suppress(subprocess.TimeoutExpired):
                    output = process.communicate(timeout=min(left, _POLL_SECONDS) if cancel else left)[0]
                    return time.perf_counter() - start, output
        finally:
            process.kill()
    return seconds, None


def race(*runs: Callable[[threading.Event], bool | None]) -> list[bool]:
    """The verdicts of runs side by side, earliest first. The first sets the event, which ends the others."""
    answered, verdicts = threading.Event(), []

    def take(run: Callable[[threading.Event], bool | None]) -> None:
        if (verdict := run(answered)) is not None:
            verdicts.append(verdict)
            answered.set()

    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(take, runs))
    return verdicts


def best_run(command: Sequence[object], cwd: Path | None = None, repeats: int = 3) -> Run:
    return min((run_command(command, cwd) for _ in range(repeats)), key=lambda run: run.seconds)


def print_row(*cells: object, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|" + "---|" * len(cells))
