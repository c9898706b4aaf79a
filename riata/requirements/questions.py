"""`sat`, `implies` and `equivalent`. Keywords are the fields of `riata.Options`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Event
from typing import Any

from riata.errors import InputError, LimitReached
from riata.logic.formula import Formula
from riata.options import Options
from riata.registry import ENGINES_WITHOUT_MODEL, LEARNERS
from riata.requirements.answers import (
    NO,
    SATISFIABLE,
    UNKNOWN,
    UNSATISFIABLE,
    YES,
    Comparison,
    Interrupted,
    Satisfiability,
)
from riata.requirements.guessing import guessed
from riata.requirements.reading import Requirement, read_requirements
from riata.requirements.solver import Decision, Solver, negation
from riata.runtime.cores import Cores, sharing
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.runtime.reading import read_in_time


def sat(requirements: Any, **options: Any) -> Satisfiability:
    """Can these LTL requirements all hold? The answer has a witness, or else a minimal conflict.

    They are a `.ltl`, `.txt` or `.pltl` file, a formula, a mapping from names to formulas, or a list of
    formulas, each perhaps as `name: formula`. One item of a list may be a `Path`.
    """
    return satisfiability(requirements, Options(**options))


def implies(a: str | Formula, b: str | Formula, **options: Any) -> Comparison:
    """Is `b` true on every run on which `a` is? If not, the answer has a run that shows it."""
    return comparison(a, b, False, Options(**options))


def equivalent(a: str | Formula, b: str | Formula, **options: Any) -> Comparison:
    """Are `a` and `b` true on the same runs? If not, the answer has a run that tells them apart."""
    return comparison(a, b, True, Options(**options))


def satisfiability(requirements: Any, options: Options, cancel: Event | None = None) -> Satisfiability:
    answer = Satisfiability(verdict=UNKNOWN, engine=options.engine)

    def note(conflict: tuple[list[Requirement], str | None]) -> None:
        nonlocal answer
        members, doubt = conflict
        reason = doubt and f"the conflict is proved, but may not be minimal: {doubt}"
        answer = replace(answer, conflict=[each.name for each in members], minimal=not doubt, reason=reason)

    try:
        with _solving(requirements, options, cancel) as (members, warnings, solver):
            texts = {member.name: member.text for member in members}
            answer = replace(answer, requirements=texts, warnings=warnings)
            if options.engine in LEARNERS:
                return guessed(answer, [members], options, solver.deadline)
            try:
                decision = solver.decide(members)
            except LimitReached as limit:
                if options.engine != "auto":
                    raise
                return guessed(replace(answer, reason=str(limit)), [members], options, solver.deadline)
            verdict = UNSATISFIABLE if decision.conflict else SATISFIABLE
            answer = replace(answer, verdict=verdict, **_found(decision, solver))
            if decision.conflict:
                note((decision.conflict, "the search has not begun"))
                shrink = resolve("riata.requirements.conflicts:minimal_conflict")
                note(shrink(solver, decision.conflict, on_interrupt=note))
            elif options.explain:
                answer = resolve("riata.requirements.explaining:explained_set")(solver, members, answer)
    except LimitReached as limit:
        answer = replace(answer, reason=str(limit))
    except KeyboardInterrupt as interrupt:
        raise Interrupted(answer) if answer.exact else interrupt from None
    return answer


def comparison(
    a: str | Formula, b: str | Formula, both_ways: bool, options: Options, cancel: Event | None = None
) -> Comparison:
    answer = Comparison(verdict=UNKNOWN, engine=options.engine)

    def tell_apart(way: list[Requirement], seconds: float) -> bool:
        nonlocal answer
        decision = solver.decide(way, seconds)
        open_ways.remove(way)
        answer = replace(answer, **_found(decision, solver))
        if not decision.conflict:
            answer = replace(answer, verdict=NO, satisfied=way[0].label)
        return not decision.conflict

    try:
        with _solving({"A": a, "B": b}, options, cancel) as (pair, warnings, solver):
            answer = replace(answer, warnings=warnings)
            open_ways = [[true, negation(false)] for true, false in [pair, pair[::-1]][: 1 + both_ways]]
            if options.engine in LEARNERS:
                return guessed(answer, open_ways, options, solver.deadline)
            try:
                solver.in_rounds(open_ways, tell_apart)
            except LimitReached as limit:
                if options.engine != "auto":
                    raise
                return guessed(replace(answer, reason=str(limit)), open_ways, options, solver.deadline)
            answer = replace(answer, verdict=NO if answer.witness else YES)
            if options.explain:
                answer = resolve("riata.requirements.explaining:explained_comparison")(solver, *pair, answer)
    except LimitReached as limit:
        answer = replace(answer, reason=str(limit))
    except KeyboardInterrupt as interrupt:
        raise Interrupted(answer) if answer.exact else interrupt from None
    return answer


@contextmanager
def _solving(
    given: Any, options: Options, cancel: Event | None
) -> Iterator[tuple[list[Requirement], list[str], Solver]]:
    """Read the formulas, and put the time limit and the share of cores in force."""
    engine = "exact" if options.engine == "auto" else options.engine
    if engine not in ENGINES_WITHOUT_MODEL:
        raise InputError(
            f"the engine {engine} needs a model; use one of {', '.join(ENGINES_WITHOUT_MODEL)}",
            option="engine",
        )
    if options.logic != "ltl":
        raise InputError(f"requirements are LTL formulas, so the logic cannot be {options.logic}")
    (members, warnings), spent = read_in_time(lambda: read_requirements(given), options.timeout)
    deadline = Deadline(options.timeout, options.progress, cancel, spent=spent)
    with sharing(Cores(options.jobs)), deadline.enforced():
        yield members, warnings, Solver(replace(options, engine=engine, explain=False), deadline)


def _found(decision: Decision, solver: Solver) -> dict[str, Any]:
    return {
        "witness": decision.witness,
        "engine": decision.engine,
        "stage": decision.stage,
        "seconds": solver.deadline.elapsed,
    }
