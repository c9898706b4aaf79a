"""`riata check` on the dining philosophers, beside SPIN's search of the same state graph."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts.measuring import RIATA, ROOT, Run, best_run, print_row

_PAN_FLAGS = ("-O2", "-DSAFETY", "-DBFS", "-DNOREDUCE", "-DMEMLIM=16000")
_START_UP_SEATS = 2


def promela(seats: int) -> str:
    """examples/philosophers.lts as one loop of atomic steps, so that SPIN has the same states."""
    steps = []
    for seat in range(seats):
        left, right = (seat - 1) % seats, seat
        first, second = (right, left) if seat == seats - 1 else (left, right)
        guards = [f" && !f[{first}]", f" && !f[{second}]", "", "", ""]
        effects = [f"f[{first}]=1; ", f"f[{second}]=1; ", "", f"f[{left}]=0; ", f"f[{right}]=0; "]
        steps += [
            f":: d_step {{ s[{seat}]=={step}{guard} -> {effect}s[{seat}]={(step + 1) % 5} }}"
            for step, (guard, effect) in enumerate(zip(guards, effects, strict=True))
        ]
    return "\n".join(
        [f"byte s[{seats}]; bit f[{seats}];", "active proctype table() {", "do", *steps, "od", "}"]
    )


def _riata(seats: int, folder: Path) -> tuple[Run, int]:
    text = (ROOT / "examples/philosophers.lts").read_text()
    model = folder / "philosophers.lts"
    model.write_text(re.sub(r"const N = \d+", f"const N = {seats}", text))
    run = best_run([*RIATA, "check", model, "--json", "--device", "cpu"], ROOT, repeats=3)
    if run.status:
        raise RuntimeError(f"riata did not prove the philosophers free of deadlock: {run.output}")
    return run, json.loads(run.output)["results"][0]["details"]["states"]


def spin(text: str, folder: Path) -> tuple[Run, int]:
    """Generating and compiling the verifier are not timed."""
    (folder / "philosophers.pml").write_text(text)
    for command in (["spin", "-a", "philosophers.pml"], ["cc", *_PAN_FLAGS, "-o", "pan", "pan.c"]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    run = best_run(["./pan", "-w24"], folder, repeats=2)
    return run, round(float(re.findall(r"(\S+) states, stored", run.output)[0]))


def run(quick: bool) -> None:
    seats = 10 if quick else 13
    print("\n### FSP: dining philosophers, deadlock and safety, start-up taken off\n")
    print_row(
        "Seats", "States", "Riata", "Peak memory", "SPIN", "Peak memory", "Ratio", "Target", header=True
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, states = _riata(seats, folder)
        seconds = max(ours.seconds - _riata(_START_UP_SEATS, folder)[0].seconds, 1e-3)
        peer = ["not installed", "-", "-"]
        if shutil.which("spin") and shutil.which("cc"):
            theirs, their_states = spin(promela(seats), folder)
            if their_states != states:
                raise RuntimeError(f"SPIN found {their_states:,} states, and Riata {states:,}")
            their_seconds = theirs.seconds - spin(promela(_START_UP_SEATS), folder)[0].seconds
            peer = [f"{their_seconds:.2f} s", theirs.peak, f"{their_seconds / seconds:.1f}"]
    print_row(seats, f"{states:,}", f"{seconds:.2f} s", ours.peak, *peer, "5, in under 1 GiB")
