#!/usr/bin/env python3
"""Check every CUDA kernel against the CPU on generated input, and print a Markdown table or JSON.

On a GPU it times both. With --emulate it counts the kernels' work in the emulator of tests/emulator, on
smaller inputs. With NUMBA_ENABLE_CUDASIM=1 it checks tiny inputs in Numba's simulator. It needs only NumPy,
Numba and numba-cuda, and no install. The exit status is 1 if any answer differs from the CPU's.
"""

import argparse
import importlib
import json
import pkgutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from riata.kernels.devices import cuda_available, why_no_cuda
from riata.runtime.deadline import clock
from scripts import gpu_checks
from scripts.gpu_checks import Check, Scale, visits_per_edge
from scripts.measuring import machine, print_row

Row = dict[str, Any]
SECTIONS = [module.name for module in pkgutil.iter_modules(gpu_checks.__path__)]
_WORTH_REPEATING = 1.0  # seconds

_COLUMNS = {
    Scale.SIMULATED: {},
    Scale.EMULATED: {
        "Launches": "{launches:,}",
        "Bytes up": "{uploaded:,}",
        "Bytes down": "{downloaded:,}",
        "Loads": "{loads:,}",
        "Stores": "{stores:,}",
        "Atomics": "{atomics:,}",
        "Busy lanes": "{busy_lanes:.0%}",
    },
    Scale.REAL: {
        "CPU": "{cpu_seconds:.3g} s",
        "GPU": "{gpu_seconds:.3g} s",
        "Ratio": "{ratio:.1f}",
        "Target": "{target}",
    },
}


def _timed(check: Check, device: str, repeats: bool) -> tuple[float, Any]:
    """The clock leaves out compiling and loading, so only a short run is made again to see it warm."""
    start = clock.now()
    answer = check.work(device)
    seconds = clock.now() - start
    if repeats and seconds < _WORTH_REPEATING:
        start = time.perf_counter()
        check.work(device)
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, answer


def _time_both(check: Check, scale: Scale) -> Row:
    (cpu, expected), (gpu, found) = (_timed(check, each, scale is Scale.REAL) for each in ("cpu", "cuda"))
    times = {"cpu_seconds": cpu, "gpu_seconds": gpu, "ratio": cpu / gpu, "target": check.target}
    return {"agrees": bool(check.agree(expected, found))} | (times if scale is Scale.REAL else {})


def _emulate(check: Check, seeds: int) -> Row:
    """The counts are those of the first seed."""
    from tests import emulator

    def as_row(counts: emulator.Counts) -> Row:
        return vars(counts) | {"busy_lanes": counts.busy_lanes}

    expected = check.work("cpu")
    emulator.seed(0)
    with emulator.counting() as counts:
        agrees = bool(check.agree(expected, check.work("cuda")))
    for seed in range(1, seeds):
        emulator.seed(seed)
        agrees &= bool(check.agree(expected, check.work("cuda")))
    by_kernel = {
        kernel: {name: value for name, value in as_row(each).items() if value}
        for kernel, each in counts.by_kernel.items()
    }
    row = {"agrees": agrees} | as_row(counts) | {"by_kernel": by_kernel}
    if check.edges:
        row["visits_per_edge"] = visits_per_edge(counts.loads + counts.stores + counts.atomics, check.edges)
    return row


def rows(sections: list[str], scale: Scale, seeds: int) -> Iterator[Row]:
    for section in sections:
        for check in importlib.import_module(f"scripts.gpu_checks.{section}").run(scale):
            figures = _emulate(check, seeds) if scale is Scale.EMULATED else _time_both(check, scale)
            yield {"section": section, "kernel": check.kernel, "input": check.input} | figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; all if none")
    parser.add_argument("--emulate", action="store_true", help="use the emulator, which needs gcc")
    parser.add_argument("--seeds", type=int, default=1, help="interleavings to try in the emulator")
    parser.add_argument("--json", action="store_true", help="print a list, with an object for each row")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is called {', '.join(unknown)}")
    # Times in the emulator must never pass for those of a GPU.
    arguments.emulate |= "tests.emulator" in sys.modules
    if arguments.emulate:
        from tests import emulator

        try:
            emulator.install()
        except (OSError, RuntimeError) as error:
            parser.error(f"the emulator cannot start: {error}")
    if not cuda_available():
        parser.error(f"no CUDA GPU can be used: {why_no_cuda()}. --emulate needs none")
    from riata.kernels import driver, gpu

    scale = Scale.EMULATED if arguments.emulate else Scale.SIMULATED if gpu.SIMULATED else Scale.REAL
    if not arguments.json:
        print(f"{machine()}; {'the CUDA simulator' if gpu.SIMULATED else driver.device().name}\n")
        print_row("Kernel", "Input", "Agrees", *_COLUMNS[scale], header=True)
    report = []
    for row in rows(arguments.sections or SECTIONS, scale, arguments.seeds):
        report.append(row)
        if not arguments.json:
            figures = (cell.format_map(row) for cell in _COLUMNS[scale].values())
            print_row(row["kernel"], row["input"], "yes" if row["agrees"] else "NO", *figures)
    if arguments.json:
        print(json.dumps(report, indent=1))
    return 0 if all(row["agrees"] for row in report) else 1


if __name__ == "__main__":
    sys.exit(main())
