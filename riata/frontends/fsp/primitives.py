"""Unfolds a primitive process into its transition system, with the states that LTSA gives it.

Every local process is unfolded, reachable or not, since all of them add to the alphabet. The states
between the actions of a sequence are never shared.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable

import numpy as np

from riata.frontends.fsp import syntax
from riata.frontends.fsp.evaluation import Evaluator, Scope
from riata.kernels.networks.tables import TAU
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.lts import TAU_NAME, Lts

_STOP, _END, _ERROR = "STOP", "END", "ERROR"


class Unfolding:
    """`sequential` gives the system of a process that runs before a `;`."""

    def __init__(self, evaluator: Evaluator, sequential: Callable[[syntax.Call, Scope], Lts]) -> None:
        self._evaluator = evaluator
        self._sequential = sequential
        self._actions = {TAU_NAME: TAU}
        self._named: dict[str, int] = {}
        self._aliases: dict[int, int] = {}
        self._edges = array("i")
        self._states = 0
        self._pending: list[tuple[int, syntax.Branch, int, Scope]] = []
        """A state, and the branch that leaves it by its label of that number."""
        self.undefined: dict[str, None] = {}
        """The local processes that were named but not defined, and so are ERROR."""

    def unfold(self, process: syntax.Process, parameters: Scope) -> Lts:
        definitions = [found for local in process.locals for found in self._declare(local, parameters)]
        for state, behaviour, scope in definitions:
            target = self._state_of(behaviour, scope, state)
            if target != state:
                self._aliases[state] = target
            while self._pending:
                self._follow(*self._pending.pop())
        if process.extension:
            for action in self._evaluator.actions(process.extension, parameters):
                self._number(action)
        return self._system()

    def _new_states(self, count: int = 1) -> int:
        self._states += count
        return self._states - count

    def _number(self, action: str) -> int:
        return self._actions.setdefault(action, len(self._actions))

    def _declare(self, local: syntax.Local, parameters: Scope) -> list[tuple[int, syntax.Behaviour, Scope]]:
        scopes = self._evaluator.instances(local.name, local.indices, parameters)
        for instance, _ in scopes:
            if instance in (_STOP, _END, _ERROR):
                raise local.name.error(f"{instance} is built in, and cannot be defined")
            if instance in self._named:
                raise local.name.error(f"the local process {instance} is defined twice")
            self._named[instance] = self._new_states()
        return [(self._named[instance], local.behaviour, scope) for instance, scope in scopes]

    def _state_of(self, behaviour: syntax.Behaviour | None, scope: Scope, own: int | None = None) -> int:
        """The state that behaves so. A choice takes the state `own`, or else a new one."""
        while isinstance(behaviour, syntax.Conditional):
            holds = self._evaluator.integer(behaviour.condition, scope, behaviour.place)
            behaviour = behaviour.then if holds else behaviour.otherwise
        if behaviour is None:
            return self._named_state(_STOP)
        if isinstance(behaviour, syntax.Reference):
            return self._referred(behaviour, scope)
        state = self._new_states() if own is None else own
        for branch in reversed(behaviour.branches):
            if branch.guard is None or self._evaluator.integer(branch.guard, scope, branch.labels[0].place):
                self._pending.append((state, branch, 0, scope))
        return state

    def _follow(self, state: int, branch: syntax.Branch, position: int, scope: Scope) -> None:
        for action, bound in self._evaluator.expand(branch.labels[position], scope):
            if position + 1 < len(branch.labels):
                target = self._new_states()
                self._pending.append((target, branch, position + 1, bound))
            else:
                target = self._state_of(branch.then, bound)
            self._edges.extend((state, self._number(action), target))

    def _named_state(self, name: str) -> int:
        if name in (_STOP, _END) and name not in self._named:
            self._named[name] = self._new_states()
        if name not in self._named and name != _ERROR:
            self.undefined[name] = None
        return self._named.get(name, ERROR)

    def _referred(self, reference: syntax.Reference, scope: Scope) -> int:
        name = reference.name.text
        for index in reference.indices:
            name = f"{name}.{self._evaluator.value(index, scope)}"
        state = self._named_state(name)
        for call in reversed(reference.before):
            state = self._insert(self._sequential(call, scope), state, call.name)
        return state

    def _insert(self, part: Lts, continuation: int, place: syntax.Word) -> int:
        """The start of a copy of `part`, whose END is the continuation."""
        if part.end is None:
            raise place.error(f"{place.text} never reaches END, so it cannot stand before ';'")
        if part.end == 0:
            return continuation
        self._evaluator.spend(len(part.actions) + len(part.alphabet), place)
        first, edges = self._new_states(part.states), part.edges()
        edges[:, 0] += first
        edges[:, 1] = np.array([self._number(action) for action in part.alphabet])[part.actions]
        edges[part.targets != ERROR, 2] += first
        self._edges.extend(edges.ravel().tolist())
        self._aliases[first + part.end] = continuation
        return first

    def _resolved(self) -> list[int]:
        """What each state stands for once aliases are followed. A ring of aliases does nothing, like STOP."""
        resolved = list(range(self._states))
        aliases = dict(self._aliases)
        while aliases:
            state, target = aliases.popitem()
            chain = [state]
            while target in aliases:
                chain.append(target)
                target = aliases.pop(target)
            final = ERROR if target == ERROR else resolved[target]
            for link in chain:
                resolved[link] = final
        return resolved

    def _system(self) -> Lts:
        resolved = np.array([*self._resolved(), ERROR])
        if resolved[0] == ERROR:
            return Lts.from_edges(self._actions, 1, [(0, TAU, ERROR)])
        renumbered = np.append(np.arange(self._states), ERROR)
        renumbered[[0, resolved[0]]] = resolved[0], 0
        final = renumbered[resolved]
        edges = np.array(self._edges, np.int32).reshape(-1, 3)
        edges[:, [0, 2]] = final[edges[:, [0, 2]]]
        end = int(final[self._named[_END]]) if _END in self._named else None
        return Lts.from_edges(self._actions, self._states, edges, end).reachable()
