"""State spaces of transition systems, and their fair cycles: processes that take turns at a lock."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from riata.engines.states.space import Space
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, interval
from scripts.gpu_checks import Check, Scale
from scripts.gpu_checks.networks import MEMORY

_PHASES = 4  # a process holds the lock in the last


def processes(count: int, fair: bool) -> tuple[System, int]:
    """An input says who moves. Also returns the term for a late state: all but one wait for the lock.

    A system that starts `stuck` never moves, and so has no fair path.
    """
    phase, system = interval(0, _PHASES - 1), System()
    system.variables += [Variable(f"phase{number}", phase) for number in range(count)]
    system.variables += [Variable("stuck", BOOLEAN), Variable("mover", interval(0, count - 1), True)]
    terms, logic, stuck = system.terms, system.terms.logic, system.read(count)

    def has(variable: int, value: int) -> int:
        return logic("=", system.read(variable), terms.constant(value))

    taken = terms.join("|", (has(number, _PHASES - 1) for number in range(count)))
    following = [terms.constant((value + 1) % _PHASES) for value in range(_PHASES)]
    for number in range(count):
        is_blocked = logic("|", stuck, logic("&", taken, has(number, _PHASES - 2)))
        moves = logic("&", has(count + 1, number), logic("!", is_blocked))
        advanced = terms.add("[]", (system.read(number), *following), phase, 0)
        value = terms.add("case", (moves, advanced, TRUE, system.read(number)), phase)
        system.initial.append(has(number, 0))
        system.transition.append(logic("=", system.read(number, shifted=True), value))
        system.justice += [moves] * fair
    system.transition.append(logic("<->", system.read(count, shifted=True), stuck))
    return system, terms.join("&", [taken, *(has(number, _PHASES - 2) for number in range(1, count))])


def _space(system: System, device: str, error: int = FALSE) -> Space:
    return Space(system, Options(device=device, memory=MEMORY), Deadline(), error, bool(system.justice))


def _invariant(count: int, device: str) -> Any:
    system, late = processes(count, fair=False)
    return _space(system, device, late).path_to_error()


def _fairness(count: int, device: str) -> tuple[Any, ...]:
    space = _space(processes(count, fair=True)[0], device)
    return space.violation(), space.unfair_initial_state(), space.search.states


def _same(expected: Any, found: Any) -> bool:
    return expected is not None and bool(expected == found)


def run(scale: Scale) -> Iterator[Check]:
    for count in scale.pick([2], [6], [12, 15]):
        work = partial(_invariant, count)
        yield Check("invariant of a system", f"{count} processes", work, _same, "10" * (count == 15))
    count = scale.pick(2, 5, 13)
    yield Check("fair cycles of a system", f"{count} processes", partial(_fairness, count), _same)
