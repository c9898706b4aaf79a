#!/usr/bin/env python3
"""Compare Riata's LTL engines with each other, and with Spot where it is installed, on random problems.

The problems have every operator, dead ends and up to 70 states. Splitting also runs with no sampled
lassos and from the smallest budget, so that it has to do the work. A disagreement is shrunk and printed.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np

import riata
from riata.engines import compositional
from riata.engines.protocol import GraphProblem
from riata.errors import InternalError, LimitReached
from riata.evidence.replay import replay
from riata.learners.families import random_problem
from riata.logic.formula import Formula, FormulaBuilder
from riata.logic.printer import format_formula
from riata.models.kripke import Kripke, to_document
from riata.models.model import Property
from riata.options import Options
from riata.portfolio.checking import ltl_holds
from riata.runtime.deadline import Deadline
from scripts.peers.spot import Spot

Judge = Callable[[Kripke, Formula], object]
"""Gives True, False, None where it gave up, or the text of a fault."""
_SECONDS = 5.0
_BATCH = 500


def explicit(model: Kripke, formula: Formula) -> bool:
    return ltl_holds(model, formula, Options(engine="explicit", device="cpu"), Deadline(_SECONDS))


def splitting(model: Kripke, formula: Formula, **tuning: int) -> bool:
    outcome = compositional.decide(GraphProblem(model, formula), Options(), Deadline(_SECONDS), **tuning)
    if not outcome.holds:
        prop = Property(text="", logic="LTL", length=formula.length, formula=formula)
        replay(model, prop, outcome.evidence, Options(), Deadline())
    return bool(outcome.holds)


def unbudgeted(model: Kripke, formula: Formula) -> bool | None:
    if model.states * formula.length > 400:
        return None
    true, _ = compositional.path_truths(model, formula, Options(memory=0.5), Deadline(_SECONDS))
    return bool(true[-1, model.initial].all())


JUDGES: dict[str, Judge] = {
    "explicit": explicit,
    "compositional": splitting,
    "splitting from one node a state": partial(splitting, samples=0, first_budget=1),
    "splitting with no budget": unbudgeted,
}


def verdicts(judges: dict[str, Judge], model: Kripke, formula: Formula) -> dict[str, object]:
    found = {}
    for name, judge in judges.items():
        try:
            found[name] = judge(model, formula)
        except LimitReached:
            found[name] = None
        except InternalError as fault:
            found[name] = str(fault)
    return {name: verdict for name, verdict in found.items() if verdict is not None}


def disagree(found: dict[str, object]) -> bool:
    return not (set(found.values()) <= {True} or set(found.values()) <= {False})


def smaller_problems(model: Kripke, formula: Formula) -> Iterator[tuple[Kripke, Formula]]:
    """The problem with one operator replaced by an operand, or with one transition less."""
    for cut, kept in ((number, kept) for number, node in enumerate(formula.nodes) for kept in node.operands):
        builder, copies = FormulaBuilder(), []
        for number, node in enumerate(formula.nodes):
            copies.append(copies[kept] if number == cut else builder.copy_node(formula, node, copies))
        yield model, builder.build(copies[-1])
    edges = np.column_stack([model.sources(), model.indices])
    for edge in range(len(edges)):
        fewer = np.delete(edges, edge, axis=0)
        yield Kripke.from_edges(model.states, fewer, model.initial, model.labels, model.atoms), formula


def shrink(judges: dict[str, Judge], model: Kripke, formula: Formula) -> tuple[Kripke, Formula]:
    problem = model, formula
    while smaller := next((p for p in smaller_problems(*problem) if disagree(verdicts(judges, *p))), None):
        problem = smaller
    return problem


def problem_number(seed: int, number: int) -> tuple[Kripke, str]:
    rng = np.random.default_rng([seed, number])
    states = int(rng.integers(1, 71 if number % 4 == 0 else 9))
    return random_problem("operators", rng, int(rng.integers(1, 41)), states)


def compare(
    judges: dict[str, Judge], seed: int, count: int, peer: Judge | None, peer_every: int
) -> Counter[str]:
    tally: Counter[str] = Counter()
    for first in range(0, count, _BATCH):
        problems = [problem_number(seed, number) for number in range(first, min(first + _BATCH, count))]
        batch = list(riata.check_many(problems, device="cpu", timeout=_SECONDS))
        for number, ((model, text), result) in enumerate(zip(problems, batch, strict=True), first):
            asked = judges | ({"Spot": peer} if peer and number % peer_every == 0 else {})
            formula = riata.parse(text, model.atoms)
            found = verdicts(asked, model, formula) | ({"batch": result.holds} if result.exact else {})
            tally.update(["problems", *found])
            if disagree(found):
                tally["DISAGREEMENTS"] += 1
                model, formula = shrink(asked, model, formula)
                row = {"id": number, "model": to_document(model), "formula": format_formula(formula)}
                print(json.dumps(row | {"before shrinking": found, "after": verdicts(asked, model, formula)}))
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--spot-every", type=int, default=1, metavar="N", help="ask Spot every Nth problem")
    arguments = parser.parse_args()
    with Spot() as spot:
        peer = (lambda model, formula: spot.check(model, formula, _SECONDS)[0]) if Spot.available() else None
        tally = compare(JUDGES, arguments.seed, arguments.problems, peer, arguments.spot_every)
    print(", ".join(f"{name}: {count:,}" for name, count in ({"DISAGREEMENTS": 0} | tally).items()))
    return 1 if tally["DISAGREEMENTS"] else 0


if __name__ == "__main__":
    sys.exit(main())
