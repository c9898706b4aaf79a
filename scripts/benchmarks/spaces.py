"""`--engine explicit` on the dining philosophers in SMV, beside SPIN on the same state graph."""

import json
import shutil
import tempfile
from pathlib import Path

from scripts.benchmarks.fsp import spin
from scripts.measuring import CORPUS, RIATA, best_run, print_row


def run(quick: bool) -> None:
    print("\n### SMV state by state: 13 dining philosophers, from start to exit\n")
    if not CORPUS:
        print("Left out: RIATA_CORPUS names no folder of public problems.")
        return
    model = Path(CORPUS, "scaling/philosophers13.smv").resolve()
    command = [*RIATA, "check", model, "--engine", "explicit", "--json", "--device", "cpu"]
    if (ours := best_run(command, repeats=2 if quick else 3)).status:
        raise RuntimeError(f"riata did not prove the invariant: {ours.output}")
    states, peer = json.loads(ours.output)["results"][0]["details"]["states"], ["not installed", "-"]
    if shutil.which("spin") and shutil.which("cc"):
        with tempfile.TemporaryDirectory() as folder:
            theirs, their_states = spin(model.with_suffix(".pml").read_text(), Path(folder))
        if their_states != states:
            raise RuntimeError(f"SPIN found {their_states:,} states, and Riata {states:,}")
        peer = [f"{theirs.seconds:.2f} s", f"{theirs.seconds / ours.seconds:.1f}"]
    print_row("States", "Riata", "SPIN", "Ratio", "Target", header=True)
    print_row(f"{states:,}", f"{ours.seconds:.2f} s", *peer, 3)
