"""What `--explain` finds in a satisfiable set: implied requirements, and triggers that cannot occur.

Both are inherent vacuity (Fisman, Kupferman, Sheinvald-Faragy and Vardi 2008), and both are conflicts between
the set and one more formula: the negated requirement, or `F trigger`. So each finding is proved, and comes
with a minimal set of requirements that cause it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from riata.errors import LimitReached
from riata.explanation.phrases import read_as
from riata.explanation.timeline import MAX_SHOWN_CELLS, timeline, with_turns
from riata.logic.formula import Formula, Op, applied
from riata.logic.parts import Parts
from riata.logic.polarity import signed_operands
from riata.models.notices import listing
from riata.requirements.answers import Answer, Comparison, Satisfiability
from riata.requirements.conflicts import minimal_conflict, rotations
from riata.requirements.reading import Requirement
from riata.requirements.runs import Run
from riata.requirements.solver import Solver, by_atom, components, negation
from riata.results import Counterexample
from riata.runtime.deadline import Deadline, in_force, polling

_KEPT_RUNS = 8
_TIMELINE_SECONDS = 1.0
"""The least that the timelines get, since the search before them may use all the time."""
Json = dict[str, Any]
A = TypeVar("A", bound=Answer)


def explained_set(solver: Solver, members: Sequence[Requirement], answer: Satisfiability) -> Satisfiability:
    assert answer.witness is not None
    findings, notes = _Findings(solver, members), []
    try:
        findings.search(Run.of(answer.witness))
    except LimitReached as limit:
        notes.append(f"the search for implied requirements and impossible triggers stopped early: {limit}")
    implied, triggers, warnings = findings.in_order()
    warnings = [*answer.warnings, *warnings, *notes]
    answer = replace(answer, implied=implied, impossible_triggers=triggers, warnings=warnings)
    return _with_timelines(members, answer)


def explained_comparison(solver: Solver, a: Requirement, b: Requirement, answer: Comparison) -> Comparison:
    """Timelines for a `no`. A `yes` is vacuous if A can never hold or B can never fail."""
    if answer.witness:
        return _with_timelines([a, b], answer)
    notes: list[str] = []

    def attempt(task: tuple[Requirement, str], seconds: float) -> None:
        if solver.decide([task[0]], seconds).conflict:
            notes.append(f"vacuous: {task[1]}")

    try:
        solver.in_rounds([(a, "A is true on no run"), (negation(b), "B is true on every run")], attempt)
    except LimitReached as limit:
        notes.append(f"the search for vacuous truth stopped early: {limit}")
    return replace(answer, warnings=[*answer.warnings, *notes])


def _with_timelines(members: Sequence[Requirement], answer: A) -> A:
    """The witness gets the turns of its loop that the past tells apart, so that all show the same steps."""
    assert answer.witness is not None
    witness, limit = answer.witness, in_force().renewed(max(in_force().remaining, _TIMELINE_SECONDS))
    timelines, notes = _timelines(members, witness, limit)
    if (loop := max((each["loop"] for each in timelines), default=witness.loop)) != witness.loop:
        witness = with_turns(witness, loop)
        timelines, notes = _timelines(members, witness, limit)
    return replace(answer, witness=witness, timelines=timelines, warnings=[*answer.warnings, *notes])


def _timelines(
    members: Sequence[Requirement], witness: Counterexample, deadline: Deadline
) -> tuple[list[Json], list[str]]:
    found: list[Json] = []
    try:
        with deadline.enforced():
            run, cells = Run.of(witness), 0
            for member in members:
                deadline.check()
                if cells > MAX_SHOWN_CELLS:
                    raise LimitReached("the run and the formulas are too long")
                if shown := timeline(member.formula, run.word(member.formula), run.loop):
                    found.append({"requirement": member.name} | shown)
                    cells += sum(len(row["truth"]) for row in shown["rows"])
    except LimitReached as limit:
        return found, [f"{len(members) - len(found)} of {len(members)} timelines are left out: {limit}"]
    return found, []


def triggers(formula: Formula) -> Iterator[int]:
    """The `p` of each `p -> q` or `!p | q` that counts for the formula and stands under a `G`."""
    pending, seen = [(formula.root, True, False)], set()
    while pending:
        number, positive, is_under_always = pending.pop()
        node = formula.nodes[number]
        if node.op in (Op.XOR, Op.IFF):
            continue
        operands = signed_operands(node, positive)
        if positive and is_under_always and (side := _condition_side(formula, number)) is not None:
            condition, _ = operands.pop(side)
            yield condition if node.op is Op.IMPLIES else formula.nodes[condition].left
        is_under_always |= node.op is (Op.ALWAYS if positive else Op.EVENTUALLY)
        fresh = [(*operand, is_under_always) for operand in reversed(operands)]
        pending += [item for item in fresh if item not in seen]
        seen.update(fresh)


def _condition_side(formula: Formula, number: int) -> int | None:
    """Which operand is the condition of `a -> b`, or of the same thing written `!a | b`."""
    node = formula.as_written(number)
    if node.op is Op.IMPLIES:
        return 0
    negated = [formula.as_written(operand).op is Op.NOT for operand in node.operands]
    return negated.index(True) if node.op is Op.OR and sum(negated) == 1 else None


class _Findings:
    """Only a requirement's own component can imply it or rule out its trigger, since the others can hold."""

    def __init__(self, solver: Solver, members: Sequence[Requirement]) -> None:
        self._solver, self._places = solver, {member: place for place, member in enumerate(members)}
        self._group = {member: group for group in components(members) for member in group}
        self._users = by_atom(members)
        self._runs: dict[Requirement, list[Run]] = {}
        """By the first member of a component: runs that satisfy all of it."""
        self._ruled_out: dict[Formula, list[Requirement] | None] = {}
        self._tasks: list[tuple[Requirement, Formula | None]] = []
        """Each requirement by itself, and with each of its triggers."""
        self._implied: dict[Requirement, list[Requirement]] = {}
        self._removable: set[Requirement] = set()

    def search(self, witness: Run) -> None:
        def attempt(task: tuple[Requirement, Formula | None], seconds: float) -> None:
            member, trigger = task
            if trigger is None:
                self._try_implied(member, witness, seconds)
            else:
                self._try_trigger(member, trigger, witness, seconds)

        for member in polling(self._places):
            found = dict.fromkeys(map(member.formula.subformula, triggers(member.formula)))
            self._tasks += [(member, trigger) for trigger in (None, *found)]
        # From the end, so that of two that imply each other the later one is the one to remove.
        self._solver.in_rounds(reversed(self._tasks), attempt)

    def in_order(self) -> tuple[list[Json], list[Json], list[str]]:
        """The implied requirements, the impossible triggers, and a sentence for each."""
        implied, impossible, warnings = [], [], []
        for member in sorted(self._implied, key=self._places.__getitem__):
            by, is_removable = self._implied[member], member in self._removable
            implied.append({"requirement": member.name, "by": _names(by), "removable": is_removable})
            sentence = f"is implied by {_labels(by)}" if by else "is true on every run"
            advice = (
                "it can be left out" if is_removable else "keep it if you leave out the others that can be"
            )
            warnings.append(f"{member.label} {sentence}; {advice}")
        for member, trigger in self._tasks:
            if trigger and (causes := self._ruled_out.get(trigger)) is not None:
                text = read_as(Parts(trigger))
                impossible.append({"requirement": member.name, "trigger": text, "by": _names(causes)})
                cause = f", because of {_labels(causes)}" if causes else " on any run"
                warnings.append(f"{member.label}: the trigger '{text}' can never occur{cause}")
        return implied, impossible, warnings

    def _try_trigger(self, member: Requirement, trigger: Formula, witness: Run, seconds: float) -> None:
        group, occurs = self._group[member], replace(member, formula=applied(Op.EVENTUALLY, trigger))
        runs = self._runs.setdefault(group[0], [witness])
        if trigger in self._ruled_out or any(run.satisfies(occurs.formula) for run in runs[-_KEPT_RUNS:]):
            return
        found, conflict, *_ = self._solver.decide([*group, occurs], seconds)
        if found:
            runs.append(Run.of(found))
            self._ruled_out[trigger] = None
        else:
            self._ruled_out[trigger] = self._causes(conflict, occurs)

    def _try_implied(self, member: Requirement, witness: Run, seconds: float) -> None:
        others, broken = [other for other in self._group[member] if other is not member], negation(member)
        if member not in self._implied:
            if any(violated is member for violated, _ in rotations(witness, member, self._users)):
                return
            if not (conflict := self._solver.decide([*others, broken], seconds).conflict):
                return
            self._implied[member] = self._causes(conflict, broken)
        staying = [other for other in others if other not in self._removable]
        if self._removable.isdisjoint(self._implied[member]):
            self._removable.add(member)
        elif conflict := self._solver.decide([*staying, broken], seconds).conflict:
            self._implied[member] = self._causes(conflict, broken)
            self._removable.add(member)

    def _causes(self, conflict: list[Requirement], extra: Requirement) -> list[Requirement]:
        """A minimal set of the others in a conflict with `extra`, or more if time runs out."""
        members = minimal_conflict(self._solver, conflict, [extra]).members
        return sorted((member for member in members if member is not extra), key=self._places.__getitem__)


def _names(members: list[Requirement]) -> list[str | int]:
    return [member.name for member in members]


def _labels(members: list[Requirement]) -> str:
    return listing((member.label for member in members), len(members))
