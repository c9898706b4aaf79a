"""The engines `xgboost`, `gnn` and `approximate`. The learner alone answers, and proves nothing."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from riata.engines.past import without_past
from riata.engines.protocol import GraphProblem, Outcome
from riata.errors import LimitReached
from riata.kernels.features.measures import operators_in
from riata.kernels.operators import FUTURE_OPS
from riata.learners import cards
from riata.learners.problems import Problem
from riata.learners.stored import StoredLearner, best_learner, weights_folder
from riata.logic.formula import UNBOUNDED, Op
from riata.logic.syntax import SPELLINGS
from riata.options import Options
from riata.registry import LEARNERS
from riata.results import Prediction, Result
from riata.runtime.deadline import Deadline


def decide(problem: GraphProblem, options: Options, deadline: Deadline) -> Outcome:
    learner, pair = _learner(options), (problem.kripke, problem.formula)
    result = _result(learner, pair, learner.probabilities([pair], options, deadline)[0], 0.0)
    return Outcome(None, engine=result.engine, prediction=result.prediction, warnings=result.warnings)


def predict_many(problems: Sequence[Problem], options: Options) -> list[Result]:
    """One result for each problem, `unknown` for one that reaches a limit. They share the time taken."""
    learner = _learner(options)
    if not problems:
        return []
    # Together they get the time of one, so that no problem can outrun its own limit.
    deadline = Deadline(options.timeout)
    try:
        with deadline.enforced():
            future = [without_past(*problem, options, deadline)[:2] for problem in problems]
            probabilities = learner.probabilities(future, options, deadline)
    except LimitReached as limit:
        if len(problems) == 1:
            return [Result.unknown(learner.engine, str(limit), seconds=deadline.elapsed)]
        return [predict_many([problem], options)[0] for problem in problems]
    seconds = deadline.elapsed / len(problems)
    return [_result(learner, *pair, seconds) for pair in zip(future, probabilities.tolist(), strict=True)]


def _learner(options: Options) -> StoredLearner:
    engine = options.engine if options.engine in LEARNERS else "approximate"
    return best_learner(engine, weights_folder(options.weights))


def _result(learner: StoredLearner, problem: Problem, probability: float, seconds: float) -> Result:
    guess = Prediction(learner.engine, round(float(probability), 6))
    return Result(
        verdict=guess.verdict,
        exact=False,
        engine=learner.engine,
        length=problem[1].length,
        seconds=seconds,
        prediction=guess,
        warnings=_range_warnings(learner.card.trained_on, problem),
    )


def _range_warnings(seen: cards.TrainingRange, problem: Problem) -> tuple[str, ...]:
    model, formula = problem
    causes = []
    if formula.length > cards.FAR * seen.length:
        causes.append(f"the formula has length {formula.length:,}, and the longest there had {seen.length:,}")
    if model.states > cards.FAR * seen.states:
        causes.append(f"the model has {model.states:,} states, and the largest there had {seen.states:,}")
    if unseen := operators_in(formula.array) & _operators_outside(seen.operators):
        causes.append(
            f"no formula there had {' or '.join(SPELLINGS[op][0] for op in FUTURE_OPS if unseen >> op & 1)}"
        )
    if not causes:
        return ()
    return (f"the problem is far outside the learner's training range: {'; '.join(causes)}",)


@functools.cache
def _operators_outside(names: tuple[str, ...]) -> int:
    """A bounded operator does not count, since it is written out with others."""
    return sum(1 << op for op in FUTURE_OPS if op > Op.ATOM and op not in UNBOUNDED and op.name not in names)
