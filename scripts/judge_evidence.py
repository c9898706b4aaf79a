"""Has the hardware competition's own checkers judge Riata's certificates and traces on the public circuits.

`python -m scripts.judge_evidence` needs RIATA_CORPUS, ABC, and certifaiger, aigsim and btorsim on the PATH
or in RIATA_CHECKERS. It exits with 1 if any evidence is rejected or missing.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from scripts.benchmarks.field import CORPORA, riata
from scripts.contests import Problem, on_own_cores, sample
from scripts.measuring import CORPUS, print_row
from scripts.peers import abc

PARTS = ("circuits", "btor2", "btor2-arrays", "liveness")
_CHECKERS = {
    name: shutil.which(name, path=os.environ.get("RIATA_CHECKERS")) or shutil.which(name)
    for name in ("certifaiger", "aigsim", "btorsim")
}
_CHECKING_SECONDS = 60
_ACCEPTED, _FAILURES = "accepted", ("rejected", "missing")


def judge(part: str, problem: Problem, seconds: float) -> tuple[str, str]:
    """The checker, and what it made of the evidence."""
    is_aiger = problem.path.suffix == ".aig"
    with tempfile.TemporaryDirectory() as folder:
        trace, certificate = Path(folder, "trace.aiw" if is_aiger else "trace.wit"), Path(folder, "proof.aig")
        flags = ("--certificate", str(certificate)) if part == "circuits" else ()
        verdicts = riata(problem, seconds, ("--jobs", "1", "--trace", str(trace), *flags)).verdicts
        if verdicts is None or (all(verdicts) and not flags):
            return "none", "undecided" if verdicts is None else "holds, with no format for a certificate"
        checker = "certifaiger" if all(verdicts) else "aigsim" if is_aiger else "btorsim"
        if not (certificate if all(verdicts) else trace).exists():
            ruling = "missing"
        elif all(verdicts):
            ruling = _judge_certificate(problem.path, certificate)
        else:
            ruling = _ACCEPTED if _succeeds(checker, "-c", problem.path, trace) else "rejected"
    if ruling != _ACCEPTED:
        print(f"{problem.name} in {part}: {checker}: {ruling}", flush=True)
    return checker, ruling


def _judge_certificate(model: Path, certificate: Path) -> str:
    goals = certificate.with_name("goals.aig")
    if not _succeeds("certifaiger", model, certificate, goals):
        return "rejected"
    output = abc.output_of(goals, "orpos; iprove", _CHECKING_SECONDS)
    if output is None or "UNDECIDED" in output:
        return f"not judged in {_CHECKING_SECONDS} s"
    return _ACCEPTED if "UNSATISFIABLE" in output else "rejected"


def _succeeds(checker: str, *arguments: object) -> bool:
    return (
        subprocess.run(
            [_CHECKERS[checker], *map(str, arguments)], capture_output=True, check=False
        ).returncode
        == 0
    )


def _decided(results: Path) -> set[tuple[str, str]]:
    with results.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["tool"].startswith("Riata")]
    return {(row["part"], row["problem"]) for row in rows if row["verdicts"] != "null"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="only this; may be repeated")
    parser.add_argument("--sample", type=int, metavar="N", help="only so many problems of each part")
    parser.add_argument("--seconds", type=float, default=30, help="for Riata, on one core, on each problem")
    parser.add_argument(
        "--decided-in", type=Path, metavar="CSV", help="only what Riata decided in these results of `field`"
    )
    given = parser.parse_args()
    needs = {"RIATA_CORPUS": CORPUS, "ABC": abc.PROGRAM, **_CHECKERS}
    if missing := [name for name, found in needs.items() if not found]:
        parser.error(f"not found: {', '.join(missing)}")
    decided, counts = given.decided_in and _decided(given.decided_in), Counter[tuple[str, str, str]]()
    for part in given.part or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            problems = CORPORA[part].problems(Path(CORPUS), Path(scratch))
            chosen = sample(
                [each for each in problems if decided is None or (part, each.name) in decided], given.sample
            )
            rulings = on_own_cores([partial(judge, part, problem, given.seconds) for problem in chosen])
        counts.update((part, *ruling) for ruling in rulings)
    print_row("Part", "Checker", "Evidence", "Problems", header=True)
    for row, count in sorted(counts.items()):
        print_row(*row, count)
    sys.exit(any(ruling in _FAILURES for _, _, ruling in counts))


if __name__ == "__main__":
    main()
