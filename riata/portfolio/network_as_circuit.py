"""A network's property on the network's circuit.

Deadlock and safety are bad states. Fair choice is a matter of terminal sets, which no circuit can state, so
strong fairness of each action stands in for it. Every terminal set has such a run, but not the reverse.
"""

from __future__ import annotations

from typing import NamedTuple

from riata.circuits.aig import FALSE, Aig
from riata.logic.polarity import is_safety
from riata.models.model import Property
from riata.models.networks.circuit import NetworkCircuit
from riata.models.networks.fluents import Fluent
from riata.models.networks.lts import TAU_NAME
from riata.models.networks.model import NetworkModel
from riata.models.networks.properties import Assertion, Meaning, Progress
from riata.options import Options
from riata.runtime.deadline import Deadline, polling


class Runs(NamedTuple):
    aig: Aig
    """It has the property, or for an assertion only the fairness constraints."""
    is_faithful: bool
    atoms: list[int]
    """The literal of each atom of an assertion. Like a position, it speaks of the time just after a step."""
    failing: int = FALSE
    """An assertion ignores the runs on which this comes true."""


def runs_of(model: NetworkModel, prop: Property, options: Options, deadline: Deadline) -> Runs:
    circuit = NetworkCircuit(model.hierarchy(options, deadline), options)
    gates = circuit.gates
    if isinstance(prop, Progress):
        return Runs(gates.finish(justice=[_starvation(circuit, prop)]), False, [])
    if not isinstance(prop, Assertion):
        is_deadlock = prop.logic == "deadlock"
        aig = gates.finish(bad=[circuit.is_deadlock if is_deadlock else circuit.failing])
        return Runs(aig, circuit.is_exact and (circuit.has_exact_end or not is_deadlock), [])
    atoms = [_truth(circuit, prop.meanings[atom]) for atom in prop.formula.atoms]
    needs_fairness = options.fair_choice and not is_safety(prop.formula)
    aig = gates.finish(fairness=_fairness(circuit, _from_some_step(circuit)) if needs_fairness else ())
    *atoms, failing = gates.renumbered([*atoms, circuit.failing]).tolist()
    return Runs(aig, circuit.is_exact and not needs_fairness and failing == FALSE, atoms, failing)


def _takes(circuit: NetworkCircuit, actions: frozenset[str]) -> int:
    """A run that has ended goes on with taus."""
    gates, taken = circuit.gates, circuit.taken
    found = [taken[action] for action in sorted(actions) if action in taken]
    if TAU_NAME in actions:
        found.append(gates.any(taken.values()) ^ 1)
    return gates.any(found)


def _truth(circuit: NetworkCircuit, meaning: Meaning) -> int:
    if not isinstance(meaning, Fluent):
        return _takes(circuit, meaning)
    gates = circuit.gates
    before = gates.latch(int(meaning.initially))
    lasts = gates.both(before, _takes(circuit, meaning.terminating) ^ 1)
    gates.next[before] = gates.either(_takes(circuit, meaning.initiating), lasts)
    return gates.next[before]


def _from_some_step(circuit: NetworkCircuit) -> int:
    """A latch that an input sets for good."""
    gates = circuit.gates
    latch = gates.latch()
    gates.next[latch] = gates.either(latch, gates.input())
    return latch


def _fairness(circuit: NetworkCircuit, is_late: int) -> list[int]:
    """Justice literals: in the end, each action that is enabled is taken then or later."""
    gates, recurring = circuit.gates, [is_late]
    for action, is_enabled in polling(circuit.enabled.items()):
        if is_enabled != FALSE:
            waits = gates.latch()
            is_due = gates.either(waits, gates.both(is_late, is_enabled))
            gates.next[waits] = gates.both(is_due, circuit.taken[action] ^ 1)
            recurring.append(waits ^ 1)
    return recurring


def _starvation(circuit: NetworkCircuit, prop: Progress) -> list[int]:
    """Justice literals: a fair run that avoids ERROR goes without the actions in the end."""
    gates, is_late, seen = circuit.gates, _from_some_step(circuit), list[int]()
    each_action = [frozenset([action]) for action in circuit.taken if action != TAU_NAME]
    for actions in each_action if prop.actions is None else [prop.actions]:
        seen.append(latch := gates.latch())
        gates.next[latch] = gates.either(latch, gates.both(is_late, _takes(circuit, actions)))
    condition = [] if prop.condition is None else [_takes(circuit, prop.condition)]
    return [gates.both(gates.all(seen) ^ 1, circuit.failing ^ 1), *condition, *_fairness(circuit, is_late)]
