"""ABC as an oracle and a baseline: Debian's `berkeley-abc`, or `abc`, on the PATH."""

import re
import shutil
import tempfile
import threading
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scripts.measuring import race, run_limited

PROGRAM = shutil.which("berkeley-abc") or shutil.which("abc")
_PLAIN = "logic; undc; strash; zero; fold"
"""Removes uninitialised latches and constraints, which its engines would ignore."""


class Answer(NamedTuple):
    holds: bool | None
    seconds: float
    """From start to exit; the time limit if that was reached."""


def available() -> bool:
    return PROGRAM is not None


def output_of(path: Path, commands: str, seconds: float, cancel: threading.Event | None = None) -> str | None:
    """What the commands print about the circuit, or None if they were ended."""
    # dprove leaves files in its working folder.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.aig").symlink_to(path.resolve())
        command = [PROGRAM, "-c", f"read model.aig; {commands}"]
        return run_limited(command, seconds, cap_memory=True, cancel=cancel, cwd=folder)[1]


def check(path: Path, seconds: float, engine: str = "pdr", cancel: threading.Event | None = None) -> Answer:
    """The one safety property of a binary AIGER file."""
    start = time.perf_counter()
    output = output_of(path, f"{_PLAIN}; {engine}", seconds, cancel) or ""
    taken = min(seconds, time.perf_counter() - start)
    if re.search(r"was asserted in frame|Networks are not equivalent", output, re.IGNORECASE):
        return Answer(False, taken)
    return Answer(True if re.search(r"Property proved|Networks are equivalent", output) else None, taken)


def check_on_two_cores(path: Path, seconds: float) -> Answer:
    """`pdr` on one core. On the other, `bmc3` for half of the time, then `dprove`. The first answer wins."""
    start = time.perf_counter()

    def in_turn(runs: dict[str, float], answered: threading.Event) -> bool | None:
        for engine, until in runs.items():
            holds = check(path, start + until - time.perf_counter(), engine, answered).holds
            if holds is not None or answered.is_set():
                return holds
        return None

    verdicts = race(
        partial(in_turn, {"pdr": seconds}), partial(in_turn, {"bmc3": seconds / 2, "dprove": seconds})
    )
    if len(set(verdicts)) > 1:
        raise SystemExit(f"ABC's engines disagree on {path.name}")
    return Answer(next(iter(verdicts), None), min(seconds, time.perf_counter() - start))
