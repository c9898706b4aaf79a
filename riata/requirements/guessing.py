"""A learner's guess at a question. It is asked once, about the whole question, and nothing rests on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from riata.engines.protocol import Outcome
from riata.logic.formula import FormulaBuilder, Op
from riata.models.unconstrained import Unconstrained
from riata.options import Options
from riata.portfolio import checking, routing
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Run
from riata.requirements.answers import Comparison, Satisfiability
from riata.requirements.reading import Requirement
from riata.runtime.deadline import Deadline

A = TypeVar("A", Satisfiability, Comparison)


def guessed(answer: A, sets: Sequence[Sequence[Requirement]], options: Options, deadline: Deadline) -> A:
    """The unknown answer, with a guess at whether one of the sets can hold or with why there is none."""

    def method(name: str, limit: Deadline) -> Outcome:
        builder, model = FormulaBuilder(), Unconstrained()
        each = [builder.join(Op.AND, [builder.include(one.formula) for one in members]) for members in sets]
        prop = model.refuting(builder.build(builder.join(Op.OR, each)))
        return checking.outcome_of(model, prop, options, name, limit)

    guess: Outcome
    if options.engine == "auto":
        guess = routing.with_guess(Outcome(None, engine="exact", reason=answer.reason), method, deadline)
    else:
        guess = Execution(method).run(Run(options.engine), deadline)
    answer = replace(
        answer,
        engine=guess.engine or options.engine,
        stage=guess.stage,
        seconds=deadline.elapsed,
        reason=guess.reason,
        warnings=[*answer.warnings, *guess.warnings],
    )
    return answer.predicted(guess.prediction) if guess.prediction else answer
