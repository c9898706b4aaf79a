"""The part `requirements` of the `field` benchmark: public LTL formulas, each satisfiable or not.

Every formula has a known answer. A verdict against it counts as undecided and is listed, so that one fault
of a peer does not end a long run. Writing a formula in a peer's syntax is not charged to the peer.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from riata.logic.formula import Formula
from riata.logic.parser import parse_without_model
from scripts.contests import Attempt, Attempts, Problem, Tool
from scripts.measuring import RIATA, print_row, run_limited
from scripts.peers import nusmv, spot

_WRONG = "wrong verdict"
"""What the results file has in place of the engines."""
_VERDICTS = {"satisfiable": True, "unsatisfiable": False}


def problems(corpus: Path, _: Path) -> list[Problem]:
    return [
        Problem(name, corpus / "requirements" / entry["file"], expected=[entry["satisfiable"]])
        for name, entry in sorted(_entries(corpus).items())
    ]


def _entries(corpus: Path) -> dict[str, Any]:
    entries = json.loads((corpus / "requirements/expected.json").read_text(encoding="utf-8"))
    return {entry["file"].removesuffix(".pltl"): entry for entry in entries}


def _judged(problem: Problem, satisfiable: bool | None, seconds: float, engines: str = "") -> Attempt:
    if satisfiable is None:
        return Attempt(seconds, None)
    is_right = [satisfiable] == problem.expected
    return Attempt(seconds, [satisfiable], engines) if is_right else Attempt(seconds, None, _WRONG)


def _riata(problem: Problem, seconds: float) -> Attempt:
    taken, output = run_limited([*RIATA, "sat", problem.path, "--json"], seconds, cap_memory=True)
    if output == "":
        print(f"Riata ended with an error on {problem.name}.\n")
    if not output or not (answer := json.loads(output))["exact"]:
        return Attempt(taken, None)
    return _judged(problem, _VERDICTS[answer["verdict"]], taken, answer["engine"])


def _peer(
    decide: Callable[[Formula, float], tuple[bool | None, float]], problem: Problem, seconds: float
) -> Attempt:
    formula = parse_without_model(problem.path.read_text(encoding="utf-8"), whole_words=True)
    return _judged(problem, *decide(formula, seconds))


OURS = {"Riata": Tool(_riata)}
PEERS = {
    "Spot": {"on one core": Tool(partial(_peer, spot.satisfiable), on_one_core=True)}
    if spot.Spot.available()
    else {},
    "NuSMV": {"on two cores": Tool(partial(_peer, nusmv.satisfiable))} if nusmv.available() else {},
}


def report(corpus: Path, chosen: list[Problem], attempts: Attempts, seconds: float) -> None:
    """Counts by family, beside the published ones. A wrong verdict of Riata's then stops the program."""
    known = _entries(corpus)
    entries = {problem.name: known[problem.name] for problem in chosen}
    decided = {
        tool: {name: attempt.seconds for name, attempt in each.items() if attempt.verdicts is not None}
        for tool, each in attempts.items()
    }
    published: dict[str, set[str]] = {}
    for name, entry in entries.items():
        for solver, taken in entry["published_seconds"].items():
            if taken <= seconds:
                published.setdefault(solver, set()).add(name)
    ranked = sorted(published, key=lambda solver: (-len(published[solver]), solver))
    columns: dict[str, Collection[str]] = {
        **decided,
        **{f"Published: {solver}": published[solver] for solver in ranked[:1]},
        "Published: any solver": set().union(*published.values()),
    }
    print("The published times are from another machine.\n")
    _print_counts(entries, columns)
    print(f"Published: {', '.join(f'{solver} {len(published[solver])}' for solver in ranked) or 'none'}.\n")
    wrong = {tool: [name for name in each if each[name].engines == _WRONG] for tool, each in attempts.items()}
    for tool, times in decided.items():
        middle = f", in a median of {median(times.values()):.2f} s" if times else ""
        print(f"- {tool} decides {len(times)}{middle}. Wrong verdicts: {', '.join(wrong[tool]) or 'none'}.")
        if tool not in OURS and "Riata" in decided:
            ahead = [name for name in times if name not in decided["Riata"]]
            print(f"  Decided by it and not by Riata, {len(ahead)}: {', '.join(ahead) or 'none'}.")
    print()
    if wrong.get("Riata"):
        raise SystemExit(f"Riata is wrong on {', '.join(wrong['Riata'])}")


def _print_counts(entries: dict[str, Any], columns: dict[str, Collection[str]]) -> None:
    def groups(name: str) -> tuple[str, ...]:
        entry = entries[name]
        return f"`{entry['family']}`", "Satisfiable" if entry["satisfiable"] else "Unsatisfiable", "All"

    counts = [
        Counter(row for name in names for row in groups(name)) for names in (entries, *columns.values())
    ]
    print_row("Decided", "Formulas", *columns, header=True)
    for row in [*sorted({groups(name)[0] for name in entries}), "Satisfiable", "Unsatisfiable", "All"]:
        print_row(row, *(count[row] for count in counts))
    print()
