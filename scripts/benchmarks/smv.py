"""SMV models: guided search against the plain fixpoint, a cone of influence, and long formulas."""

import json

import riata
from scripts.measuring import RIATA, ROOT, best_of, best_run, print_row
from scripts.peers import nusmv

_LONG_FORMULA_LIMIT = 30.0
_LONG_FORMULAS = 2


def run(quick: bool) -> None:
    print("\n## SMV\n")
    print_row("Problem", "Riata", "Baseline", "Ratio", "Target", header=True)
    _guided_search(7 if quick else 11)
    fifo = best_run([*RIATA, "check", ROOT / "tests/data/fifo32x16.smv"])
    assert fifo.status == 0, fifo.output
    print_row("`fifo32x16.smv`, from start to exit", f"{fifo.seconds:.2f} s", "", "", "under 2 s")
    if not nusmv.available():
        print(f"\n{nusmv.MISSING}")
        return
    _long_formulas(quick)


def _check(text: str, repeats: int = 1, **options: str) -> tuple[float, list[bool]]:
    """From the text to the verdicts. An easy model goes first, to have a worker process running."""
    riata.check({"format": "smv", "text": "MODULE main VAR a : boolean;"}, "G F a")
    seconds, results = best_of(lambda: riata.check_all({"format": "smv", "text": text}, **options), repeats)
    assert all(result.exact for result in results), [result.reason for result in results]
    return seconds, [result.holds for result in results]


def _guided_search(bits: int) -> None:
    text = (ROOT / "examples/gcd.smv").read_text().replace("[8]", f"[{bits}]").replace("0ud8", f"0ud{bits}")
    (guided, verdicts), (plain, expected) = _check(text, 3, hints="auto"), _check(text, hints="none")
    assert verdicts == expected == [True]
    problem = f"{bits}-bit gcd, `--hints auto`"
    print_row(problem, f"{guided:.3f} s", f"`--hints none` {plain:.2f} s", f"{plain / guided:.0f}×", "20×")


def _long_formulas(quick: bool) -> None:
    """NuSMV gets the first few, each under a limit, and Riata is timed on the same ones."""
    lines = (ROOT / "tests/data/paper-500.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines[: 5 if quick else 100]]
    texts = [nusmv.problem_text(riata.load(row["model"]), riata.parse(row["formula"])) for row in rows]
    _check(texts[0])
    seconds, verdicts = zip(*(_check(text, 2) for text in texts), strict=True)
    assert list(verdicts) == [[row["holds"]] for row in rows]
    answers = [
        nusmv.check_text(text, 1 if quick else _LONG_FORMULA_LIMIT, nusmv.TUNED)
        for text in texts[:_LONG_FORMULAS]
    ]
    ours, theirs = sum(seconds[:_LONG_FORMULAS]), sum(answer.seconds for answer in answers)
    least = "at least " * any(answer.verdicts is None for answer in answers)
    problem = f"first {_LONG_FORMULAS} of `paper-500` as SMV"
    print_row(
        problem, f"{ours:.3f} s", f"NuSMV {least}{theirs:.0f} s", f"{least}{theirs / ours:,.0f}×", "1,000×"
    )
    print_row(f"first {len(rows)} of them, mean", f"{sum(seconds) / len(rows):.3f} s", "", "", "")
