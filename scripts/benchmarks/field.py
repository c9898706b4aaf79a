"""Public problems: how many each tool finishes within a limit, from start to exit, with a cactus plot.

A corpus is one entry of `CORPORA`. Its files lie under the folder that RIATA_CORPUS names.
"""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from matplotlib.figure import Figure

from scripts.measuring import CORPUS, RIATA, ROOT, print_row, run_limited
from scripts.peers import nusmv

PLOT = ROOT / "docs/images/field.png"


class Attempt(NamedTuple):
    seconds: float
    verdicts: list[bool] | None
    """Of all the file's properties, in an order that a corpus's tools share. None if it was not finished."""


Tool = Callable[[Path, float], Attempt]
Attempts = dict[str, dict[str, Attempt]]
"""By tool, then by file."""


class Corpus(NamedTuple):
    pattern: str
    seconds: float
    ours: Mapping[str, Tool]
    peer: str
    settings: Mapping[str, Tool]
    """Of the peer. It is credited with the best of them on each file."""
    lists_files: bool = False


def riata_on_smv(path: Path, seconds: float, *flags: str) -> Attempt:
    taken, output = run_limited([*RIATA, "check", path, "--json", *flags], seconds)
    results = json.loads(output)["results"] if output else None
    # PSL and COMPUTE, which Riata leaves unknown, count as unfinished.
    if results is None or not all(result["exact"] for result in results):
        return Attempt(taken, None)
    ordered = [result for logic in ("CTL", "LTL", "INVAR") for result in results if result["logic"] == logic]
    return Attempt(taken, [result["verdict"] == "holds" for result in ordered])


def nusmv_on_smv(path: Path, seconds: float, flags: tuple[str, ...] = ()) -> Attempt:
    answer = nusmv.check_file(path, seconds, flags)
    return Attempt(answer.seconds, answer.verdicts)


_RIATA = {"Riata": riata_on_smv, "Riata `--jobs 1`": lambda *problem: riata_on_smv(*problem, "--jobs", "1")}
_NUSMV = {"defaults": nusmv_on_smv, f"`{' '.join(nusmv.TUNED)}`": partial(nusmv_on_smv, flags=nusmv.TUNED)}
CORPORA = {
    "smv-hard": Corpus(
        "smv-hard/*.smv", 15, _RIATA, "NuSMV", _NUSMV if nusmv.available() else {}, lists_files=True
    ),
    "smv": Corpus("smv/*.smv", 15, {"Riata": riata_on_smv}, "NuSMV", _NUSMV if nusmv.available() else {}),
}


def run(quick: bool) -> None:
    print("\n## Public problems\n")
    if not CORPUS:
        print("RIATA_CORPUS does not name a folder of public problems.")
        return
    figure = Figure(figsize=(5 * len(CORPORA), 3.6), layout="constrained")
    for axes, (name, corpus) in zip(figure.subplots(1, len(CORPORA)), CORPORA.items(), strict=True):
        files = sorted(Path(CORPUS).glob(corpus.pattern))[: 2 if quick else None]
        corpus = corpus._replace(seconds=2) if quick else corpus
        attempts = measure(corpus, files)
        _report(name, corpus, files, attempts)
        for tool, each in attempts.items():
            times = _times(each)
            axes.plot(range(1, len(times) + 1), times, marker=".", label=tool.replace("`", ""))
        axes.set(
            title=name, xlabel=f"files finished, of {len(files)}", ylabel="seconds for each", yscale="log"
        )
        axes.legend(fontsize="small")
    if not quick:
        figure.savefig(PLOT, dpi=110)


def measure(corpus: Corpus, files: list[Path]) -> Attempts:
    """One run at a time. It stops if two tools finish a file with different verdicts."""
    tools = {**corpus.ours, **{f"{corpus.peer} {name}": tool for name, tool in corpus.settings.items()}}
    attempts: Attempts = {name: {} for name in tools}
    for path in files:
        for name, tool in tools.items():
            attempts[name][path.stem] = tool(path, corpus.seconds)
        found = {name: each[path.stem].verdicts for name, each in attempts.items()}
        if len({tuple(verdicts) for verdicts in found.values() if verdicts is not None}) > 1:
            raise SystemExit(f"the tools disagree on {path.name}: {found}")
    if settings := [each for name, each in attempts.items() if name not in corpus.ours]:
        attempts[f"{corpus.peer}, the better"] = {
            path.stem: min(
                (each[path.stem] for each in settings), key=lambda a: (a.verdicts is None, a.seconds)
            )
            for path in files
        }
    return attempts


def _times(attempts: Mapping[str, Attempt]) -> list[float]:
    return sorted(attempt.seconds for attempt in attempts.values() if attempt.verdicts is not None)


def _report(name: str, corpus: Corpus, files: list[Path], attempts: Attempts) -> None:
    missing = "" if corpus.settings else f" {corpus.peer} was not found."
    print(f"`{name}`: {len(files)} files, {corpus.seconds:g} s each.{missing}\n")
    print_row("Tool", "Finished", "Median of those", "Their total", header=True)
    for tool, each in attempts.items():
        times = _times(each)
        print_row(tool, len(times), f"{median(times):.2f} s" if times else "", f"{sum(times):.1f} s")
    print()
    if corpus.lists_files:
        print_row("Seconds", *attempts, header=True)
        for path in files:
            row = (each[path.stem] for each in attempts.values())
            print_row(path.stem, *("-" if a.verdicts is None else f"{a.seconds:.1f}" for a in row))
        print()
