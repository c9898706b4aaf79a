"""Many formulas on one model: the patterns of Dwyer, Avrunin and Corbett over random atoms of a protocol.

Riata goes from file to file, less a batch of one row. Spot is warm, holds the model already, and is timed
for translating and intersecting only.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import riata
from riata.models.kripke import Kripke
from scripts.measuring import CORPUS, RIATA, best_run, print_row
from scripts.peers.spot import Spot

_PLACEHOLDER = re.compile(r"p(\d)")
_MOST_PLACEHOLDERS = 6
_TARGET = 20


def run(quick: bool) -> None:
    print("\n### Many formulas on one model\n")
    if CORPUS is None:
        print("Left out: RIATA_CORPUS names no folder of public problems.")
        return
    scaling = Path(CORPUS, "scaling")
    patterns = (scaling / "dwyer-patterns.txt").read_text().splitlines()
    print_row("Work", "Violated", "Riata, mean", "Spot, mean", "Ratio", "Target", header=True)
    with tempfile.TemporaryDirectory() as scratch:
        path = _write_protocol(scaling / "mesi.py", Path(scratch))
        model = riata.load(path)
        assert isinstance(model, Kripke)
        formulas = instances(patterns, model.atoms, 10 if quick else 200, np.random.default_rng())
        ours, verdicts = _file_to_file(path, formulas)
    peer = "not installed", "-"
    if Spot.available():
        theirs = _spot_mean(model, formulas, verdicts)
        peer = f"{theirs * 1e6:,.0f} µs", f"{theirs / ours:.1f}"
    work = f"{len(formulas):,} rows of {len(patterns)} patterns on {model.states:,} states"
    print_row(work, f"{verdicts.count(False) / len(verdicts):.0%}", f"{ours * 1e6:.0f} µs", *peer, _TARGET)


def instances(
    patterns: list[str], atoms: tuple[str, ...], rounds: int, rng: np.random.Generator
) -> list[str]:
    """Each pattern `rounds` times, with its atoms drawn afresh and independently, in a random order."""

    def instance(pattern: str) -> str:
        drawn = rng.choice(atoms, _MOST_PLACEHOLDERS)
        return _PLACEHOLDER.sub(lambda match: f'"{drawn[int(match[1])]}"', pattern)

    return [instance(pattern) for pattern in rng.permutation(patterns * rounds)]


def _write_protocol(generator: Path, folder: Path) -> Path:
    program, listed = folder / "mesi.smv", folder / "mesi.json"
    program.write_bytes(subprocess.check_output([sys.executable, generator, "2", "2"]))
    subprocess.run([*RIATA, "convert", program, listed], check=True, capture_output=True)
    return listed


def _file_to_file(model: Path, formulas: list[str]) -> tuple[float, list[bool]]:
    """Seconds a row, less those of a one-row batch, and whether each formula holds."""
    source, results = model.with_name("problems.jsonl"), model.with_name("results.jsonl")
    seconds = []
    for texts in (formulas[:1], formulas):
        source.write_text(
            "".join(json.dumps({"model": model.name, "formula": text}) + "\n" for text in texts)
        )
        seconds.append(best_run([*RIATA, "batch", source, "-o", results, "--device", "cpu"]).seconds)
    with results.open() as file:
        records = [json.loads(line) for line in file]
    if len(records) != len(formulas) or not all(record.get("exact") for record in records):
        raise RuntimeError("some rows have no exact result")
    return (seconds[1] - seconds[0]) / (len(formulas) - 1), [row["verdict"] == "holds" for row in records]


def _spot_mean(model: Kripke, formulas: list[str], verdicts: list[bool]) -> float:
    with Spot() as spot:
        answers = [spot.check(model, riata.parse(text)) for text in formulas]
    for text, verdict, (holds, _) in zip(formulas, verdicts, answers, strict=True):
        if holds != verdict:
            raise RuntimeError(f"Spot does not agree about {text}")
    return statistics.mean(seconds for _, seconds in answers)
