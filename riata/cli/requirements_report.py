"""An answer about requirements as text: the verdict in words, then the conflict or the witness."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from riata.cli.report import one_line, trace_table
from riata.cli.terminal import printable, table
from riata.requirements.answers import NO, YES, Comparison, Satisfiability
from riata.rounding import percent_text

_TIMELINE_STEPS, _TIMELINE_LINES = 40, 200
_CLAIMS = {
    "implies": {YES: "A implies B", NO: "A does not imply B"},
    "equivalent": {YES: "A and B are equivalent", NO: "A and B are not equivalent"},
}


def describe(answer: Satisfiability | Comparison, question: str, numbered: str) -> list[str]:
    """`numbered` says what the number of a requirement with no name counts."""

    def label(name: str | int) -> str:
        return f"{numbered} {name}" if isinstance(name, int) else name

    method = answer.engine + (f" ({answer.stage})" if answer.stage else "")
    lines = [f"engine {method}, {answer.seconds:.3g} s"] if answer.exact or answer.prediction else []
    lines += _guess(answer, question)
    lines += [answer.reason] if answer.reason else []
    lines += [f"warning: {warning}" for warning in answer.warnings]
    if isinstance(answer, Satisfiability):
        claim, caption = _claim(answer), "a witness:"
        lines += table([[label(name), one_line(answer.requirements[name])] for name in answer.conflict or ()])
    else:
        claim = _CLAIMS[question].get(answer.verdict, "neither yes nor no was proved")
        caption = (
            f"{answer.satisfied} is true and {'B' if answer.satisfied == 'A' else 'A'} is false on this run:"
        )
    if answer.witness:
        lines += [caption, *trace_table(answer.witness)]
    shown = [line for one in answer.timelines or () for line in _timeline(one, label(one["requirement"]))]
    lines += shown[:_TIMELINE_LINES] + ["... --json has the rest"] * (len(shown) > _TIMELINE_LINES)
    return [f"{answer.verdict}: {claim}", *(f"  {printable(line)}" for line in lines)]


def _guess(answer: Satisfiability | Comparison, question: str) -> list[str]:
    if not answer.prediction:
        return []
    if isinstance(answer, Satisfiability):
        claim = "it can hold" if len(answer.requirements) == 1 else "they can all hold"
        chance = answer.prediction.probability_satisfiable
    else:
        claim, chance = _CLAIMS[question][YES], answer.prediction.probability_holds
    estimate = f"the chance that {claim} at {percent_text(chance, is_exact=False)}"
    return [f"this is only a prediction: {answer.prediction.learner} puts {estimate}"]


def _claim(answer: Satisfiability) -> str:
    count = len(answer.requirements)
    if not answer.exact:
        return "neither a witness nor a conflict was found"
    if not answer.conflict:
        return "the requirement can hold" if count == 1 else f"the {count:,} requirements can all hold"
    if len(answer.conflict) == 1:
        return "this requirement cannot hold" + ", even alone" * (count > 1)
    minimal = ", and can without any one of them" if answer.minimal else ""
    return f"these {len(answer.conflict):,} of {count:,} requirements cannot all hold{minimal}"


def _timeline(timeline: Mapping[str, Any], label: str) -> list[str]:
    rows, steps = timeline["rows"], len(timeline["rows"][0]["truth"])
    lines = [f"{label}:"]
    if steps <= _TIMELINE_STEPS:
        truth = [["  " + " " * min(row["depth"], 20) + row["text"], *row["truth"]] for row in rows]
        lines = table([[f"{label}, at step", *map(str, range(steps))], *truth])
    return lines + [f"  {'as ' * (n > 0)}{cause['text']}" for n, cause in enumerate(timeline["causes"])]
