"""What CUDA costs the host: launches and small arrays beside numba-cuda's own, and a process's start.

With no GPU it uses the emulator, which runs no kernel while launches are timed. That leaves out the real
driver's share of each call, which is the same for both.
"""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from contextlib import nullcontext
from typing import Any, NamedTuple
from unittest import mock

import numba
import numpy as np

from riata.kernels import driver, gpu
from riata.kernels.devices import cuda_available
from scripts.measuring import ROOT, best_of, print_row, run_command
from tests import emulator

_CALLS = 100
CHECK = ("check", "examples/microwave.json", "-f", "G (start -> F heat)", "--engine", "explicit")
REPORTING = """
import atexit, json, sys
from riata.cli.app import main
from riata.kernels import gpu
atexit.register(lambda: print(json.dumps([len(gpu.compiled_kernels), "numba.cuda" in sys.modules])))
main()
"""


class _Group(NamedTuple):
    first: Any
    second: Any
    third: Any
    table: Any
    count: int


def _do_nothing(items: int, groups: Any) -> None:
    pass


def _microseconds(work: Any, rounds: int) -> float:
    """The mean in the best of some short rounds."""

    def repeat() -> None:
        for _ in range(_CALLS):
            work()
        gpu.synchronize()

    work()
    return best_of(repeat, rounds)[0] / _CALLS * 1e6


def _operations(groups: int) -> dict[str, list[Any]]:
    """Each done by Riata, then by numba-cuda."""
    row, table = np.zeros(8, np.int64), np.zeros((8, 2), np.int32)

    def arguments(upload: Any) -> tuple[Any, ...]:
        return 1, tuple(
            _Group(upload(row), upload(row), upload(row), upload(table), 1) for _ in range(groups)
        )

    signature = numba.void(*map(numba.typeof, arguments(np.copy)))
    kernel, ours = gpu.Kernel(_do_nothing, signature), arguments(gpu.to_device)
    dispatcher, theirs = gpu.cuda.jit(signature)(_do_nothing), arguments(gpu.cuda.to_device)
    launches = [lambda: kernel.launch(1, 32, *ours), lambda: dispatcher[1, 32](*theirs)]
    operations = {f"launch with {4 * groups} arrays in nested tuples": launches}
    if groups == 1:
        sides = [(gpu, gpu.to_device(row)), (gpu.cuda, gpu.cuda.to_device(row))]
        operations |= {
            "allocate and free": [lambda side=side: side.device_array(8, np.int64) for side, _ in sides],
            "upload 64 bytes": [lambda side=side: side.to_device(row) for side, _ in sides],
            "download a slice": [lambda array=array: array[2:4].copy_to_host() for _, array in sides],
        }
    return operations


def _time_operations(is_emulated: bool, rounds: int) -> None:
    print(f"\n## The host's cost of CUDA, on {driver.device().name}\n")
    print_row("Operation", "Riata", "numba-cuda", "Ratio", header=True)
    with emulator.not_executing() if is_emulated else nullcontext(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Grid size")
        for name, sides in (_operations(1) | _operations(6) | _operations(12)).items():
            ours, theirs = (_microseconds(side, rounds) for side in sides)
            print_row(name, f"{ours:.1f} µs", f"{theirs:.1f} µs", f"{theirs / ours:.1f}")


def _time_processes(is_emulated: bool) -> None:
    def check(device: str) -> tuple[float, int, bool]:
        done = run_command([sys.executable, "-c", REPORTING, *CHECK, "--device", device], ROOT)
        if done.status not in (0, 1):
            raise RuntimeError(f"riata check --device {device} failed")
        return done.seconds, *json.loads(done.output.splitlines()[-1])

    print(f"\n`riata {' '.join(CHECK)}`, from start to exit:\n")
    print_row("Process", "Time", "CUDA kernels compiled", "Imports numba-cuda", header=True)
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        check("cpu")  # so that the first process compiles little for the CPU
        runs = {"first, on CUDA": check("cuda"), "second": check("cuda"), "on the CPU": check("cpu")}
    for name, (seconds, compiled, imports) in runs.items():
        print_row(name, f"{seconds:.3g} s", compiled, "yes" if imports else "no")
    if is_emulated:
        print("\nThe times on CUDA include the emulator's work, and not a real driver's start.")


def run(quick: bool) -> None:
    if cuda_available() and not gpu.SIMULATED:
        _time_operations(emulator.is_installed(), 2 if quick else 50)
        if not quick:
            _time_processes(emulator.is_installed())
    elif emulator.can_run() and not emulator.is_installed():
        # In a process of its own, or later suites would take it for a GPU.
        program = f"from {__name__} import run; run({quick})"
        sys.stdout.flush()
        subprocess.run([sys.executable, "-m", "tests.emulator", "-c", program], cwd=ROOT, check=True)
    else:
        print("\nLaunches are not timed: that needs the cuda extra, and a GPU or gcc.")
