"""Long formulas and batches: Riata's mean time beside warm Spot's median, on fresh problems."""

import json
import statistics
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import riata
from riata.engines import packed
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.compositional.solver import OUTCOME, VIOLATED
from riata.learners.families import random_problem
from riata.models.kripke import Kripke, to_document
from riata.models.outline import outline_kripke
from scripts.measuring import RIATA, best_of, best_run, print_row
from scripts.peers.spot import Spot

Problems = list[tuple[Kripke, str]]
_SPOT_LIMIT = 0.2
"""Seconds. A problem that Spot does not finish counts as that long, which leaves its median as it is."""


def run(quick: bool) -> None:
    rng = np.random.default_rng()
    distinct, rows = (100, 2_000) if quick else (10_000, 100_000)
    print("\n### Batches\n")
    print_row("Work", "Riata, mean", "Spot, median", "Ratio", "Target", header=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        long, short = (
            [random_problem("paper", rng, length) for _ in range(distinct)] for length in (500, 25)
        )
        spot_long, spot_short = _spot_median(long[:1000]), _spot_median(short[:1000])
        _compare("paper-500, engine alone on packed problems", _engine_alone(long), spot_long, 25)
        _compare("paper-500, file to file", _file_to_file(long, rows, folder)[0], spot_long, 25)
        _compare("paper-25, file to file", _file_to_file(short, rows, folder)[0], spot_short, 2)
        peak = _file_to_file(long, 10 * rows, folder, repeats=1)[1]
        print(f"\n{10 * rows:,} rows of paper-500 peak at {peak / 2**20:.0f} MiB (target: under 1,024).\n")
    print_row("Mixed formulas", "Exact within 2 s", "Mean", "Target", header=True)
    for length, states in ((500, 1000), (5000, 50)):
        problems = (random_problem("wide", rng, length, states) for _ in range(10 if quick else 300))
        results = [riata.check(model, formula, timeout=2) for model, formula in problems]
        exact = f"{sum(result.exact for result in results)} of {len(results)}"
        mean = f"{statistics.mean(result.seconds for result in results) * 1e3:.0f} ms"
        print_row(f"length {length:,} on {states:,} states", exact, mean, "97%")


def _compare(work: str, ours: float, theirs: float | None, target: int) -> None:
    peer = ("not installed", "-") if theirs is None else (f"{theirs * 1e6:.0f} µs", f"{theirs / ours:.1f}")
    print_row(work, f"{ours * 1e6:.1f} µs", *peer, target)


def _spot_median(problems: Problems) -> float | None:
    if not Spot.available():
        return None
    with Spot() as spot:
        return statistics.median(
            spot.check(model, riata.parse(text), _SPOT_LIMIT)[1] for model, text in problems
        )


def _engine_alone(problems: Problems) -> float:
    outlines = [outline_kripke(model) for model, _ in problems]
    batch = packed.pack(outlines, range(len(problems)), [text for _, text in problems]).batch
    seconds, (answers, _) = best_of(lambda: decide_batch(batch, "cpu"))
    for left in np.flatnonzero(answers.fields[:, OUTCOME] > VIOLATED):
        seconds += riata.check(*problems[left]).seconds
    return seconds / len(problems)


def _file_to_file(problems: Problems, rows: int, folder: Path, repeats: int = 2) -> tuple[float, int]:
    """Seconds a row, less those of a one-row batch, and the peak memory.

    The rows repeat the problems, too far apart for anything to be remembered.
    """
    lines = [json.dumps({"model": to_document(model), "formula": text}) + "\n" for model, text in problems]
    source, results = folder / "problems.jsonl", folder / "results.jsonl"
    runs = []
    for count, times in ((1, 3), (rows, repeats)):
        with source.open("w") as file:
            file.writelines(islice(cycle(lines), count))
        command = [*RIATA, "batch", source, "-o", results, "--device", "cpu"]
        runs.append(best_run(command, repeats=times))
        with results.open() as file:
            if sum('"exact":true' in line for line in file) != count:
                raise RuntimeError("some rows have no exact result")
    return (runs[1].seconds - runs[0].seconds) / (rows - 1), runs[1].peak_bytes
