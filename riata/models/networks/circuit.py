"""A network as a circuit that takes one action in each step. Its size is the sum of the processes' sizes.

What is enabled is worked out from the processes upwards, and what is taken goes back down. Inputs only
choose among enabled actions, so the circuit has no constraints, and random inputs give a run of the network.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from riata.circuits.aig import FALSE, TRUE
from riata.circuits.builder import Builder
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.hierarchy import Hierarchy
from riata.models.networks.lts import TAU_NAME, Lts
from riata.options import Options, require_memory
from riata.runtime.deadline import in_force, polling

_BYTES_PER_TRANSITION = 2000


class NetworkCircuit:
    """At a dead end, and after ERROR, nothing is enabled and the state stays."""

    def __init__(self, hierarchy: Hierarchy, options: Options) -> None:
        size = _size(hierarchy)
        require_memory(_BYTES_PER_TRANSITION * size, options, f"a circuit of {size:,} transitions")
        self.gates = gates = Builder()
        whole = _Composite(gates, hierarchy)
        failed = gates.latch() if whole.can_fail else FALSE
        self.enabled = {action: gates.both(offer, failed ^ 1) for action, offer in whole.enabled.items()}
        """By action, tau included."""
        chosen = _Choice(gates).among(list(whole.enabled.values()), gates.both(whole.can_move, failed ^ 1))
        self.taken = dict(zip(whole.enabled, chosen, strict=True))
        self.failing = gates.either(failed, whole.take(self.taken))
        """Whether the run is in ERROR once this step is over."""
        if whole.can_fail:
            gates.next[failed] = self.failing
        self.is_deadlock = gates.all([whole.can_move ^ 1, failed ^ 1, (whole.at_end or FALSE) ^ 1])
        self.is_exact, self.has_exact_end = whole.is_exact, whole.has_exact_end


def _size(source: Lts | Hierarchy) -> int:
    if isinstance(source, Lts):
        return source.states + len(source.targets)
    return sum(_size(part.source) + sum(map(len, part.renaming.values())) for part in source.parts)


class _Choice:
    """Inputs that choose one of some signals. Choices that are never made in one step can share them."""

    def __init__(self, gates: Builder) -> None:
        self._gates, self._inputs = gates, list[int]()

    def among(self, offers: Sequence[int], wanted: int) -> list[int]:
        """`wanted` implies some offer. Just one of those is then chosen, and any can be."""
        gates, layers = self._gates, [list(offers)]
        while len(layer := layers[-1]) > 1:
            pairs = zip_longest(layer[::2], layer[1::2], fillvalue=FALSE)
            layers.append([gates.either(*pair) for pair in polling(pairs)])
        self._inputs += [gates.input() for _ in layers[len(self._inputs) + 1 :]]
        chosen = [wanted]
        for layer, prefers_right in zip(layers[-2::-1], self._inputs, strict=False):
            above, chosen = chosen, []
            for place, parent in polling(enumerate(above)):
                left, right, *_ = *layer[2 * place : 2 * place + 2], FALSE
                goes_right = gates.both(right, gates.either(prefers_right, left ^ 1))
                chosen += gates.both(parent, goes_right ^ 1), gates.both(parent, goes_right)
            del chosen[len(layer) :]
        return chosen


class _Process:
    """Its state is a binary number."""

    is_exact = has_exact_end = True

    def __init__(self, gates: Builder, system: Lts) -> None:
        self._gates, self._system, self.can_fail = gates, system, system.can_fail
        self._bits = [gates.latch() for _ in range((system.states - 1).bit_length())]
        self._is_in = [TRUE]
        for bit in self._bits:
            both_ways = ((low, sign) for sign in (1, 0) for low in self._is_in)
            self._is_in = [gates.both(low, bit ^ sign) for low, sign in polling(both_ways)]
        self._sources: dict[str, dict[int, list[int]]] = {name: defaultdict(list) for name in system.alphabet}
        """By action and target."""
        for source, action, target in polling(system.edges().tolist()):
            self._sources[system.alphabet[action]][target].append(source)
        self.enabled = {
            action: self._is_among(sorted(set(chain(*sources.values()))))
            for action, sources in self._sources.items()
        }
        self.at_end = None if system.end is None else self._is_in[system.end]
        self.can_end = bool(system.end)

    def take(self, taken: Mapping[str, int]) -> int:
        """Returns whether it fails."""
        gates, choice, entries = self._gates, _Choice(self._gates), defaultdict[int, list[int]](list)
        for action, is_taken in taken.items():
            sources = self._sources[action]
            moves = [self._is_among(states) for states in sources.values()]
            if len(sources) == 1 or sum(map(len, sources.values())) > len(set(chain(*sources.values()))):
                moves = choice.among(moves, is_taken)
            else:
                moves = [gates.both(is_taken, move) for move in moves]
            for (target, states), move in zip(sources.items(), moves, strict=True):
                entries[target] += [move] * (states != [target])
        fails = gates.any(entries.pop(ERROR, ()))
        enters = {target: gates.any(moves) for target, moves in polling(entries.items())}
        stays = gates.any(enters.values()) ^ 1
        for place, bit in enumerate(self._bits):
            in_force().check()
            is_set = gates.any(entered for target, entered in enters.items() if target >> place & 1)
            gates.next[bit] = gates.either(is_set, gates.both(stays, bit))
        return fails

    def _is_among(self, states: Sequence[int]) -> int:
        in_force().check()
        if len(states) == self._system.states:
            return TRUE
        return self._gates.any(self._is_in[state] for state in states)


class _Composite:
    def __init__(self, gates: Builder, hierarchy: Hierarchy) -> None:
        self._gates = gates
        self._parts: list[_Process | _Composite] = [
            _Process(gates, source) if isinstance(source, Lts) else _Composite(gates, source)
            for source, _ in hierarchy.parts
        ]
        self._origins: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        """By action and by each part that has it: the part's own names for it."""
        for number, (part, (_, renaming)) in enumerate(zip(self._parts, hierarchy.parts, strict=True)):
            for old in polling(part.enabled):
                for new in dict.fromkeys(renaming.get(old, (TAU_NAME,))):
                    self._origins[new][number].append(old)
        offers = {
            action: (gates.any if action == TAU_NAME else gates.all)(self._offers(action))
            for action in polling(self._origins)
        }
        is_urgent = gates.any(offer for action, offer in offers.items() if action not in hierarchy.yielding)
        yielding = {action: offer for action, offer in offers.items() if action in hierarchy.yielding}
        self.enabled: dict[str, int] = offers | {a: gates.both(o, is_urgent ^ 1) for a, o in yielding.items()}
        self.can_move = gates.any([is_urgent, *yielding.values()])
        self.can_fail: bool = any(part.can_fail for part in self._parts)
        self.is_exact: bool = hierarchy.is_exact and all(part.is_exact for part in self._parts)
        ending = {number for number, part in enumerate(self._parts) if part.can_end}
        self.can_end: bool = self._covers(ending)
        ends = [part.at_end for part in self._parts if part.at_end is not None]
        self.at_end: int | None = gates.all([self.can_move ^ 1, *ends]) if self.can_end else None
        # A composite whose END is out of reach does not count as one that ends, and only a search can tell.
        doubtful = (number for number in ending if isinstance(self._parts[number], _Composite))
        self.has_exact_end: bool = all(part.has_exact_end for part in self._parts) and not any(
            self._covers(ending - {number}) for number in doubtful
        )

    def take(self, taken: Mapping[str, int]) -> int:
        """Returns whether it fails."""
        gates, choices = self._gates, [_Choice(self._gates) for _ in self._parts]
        own: list[dict[str, list[int]]] = [defaultdict(list) for _ in self._parts]
        for action, is_taken in polling(taken.items()):
            origins = self._origins[action]
            is_silent = action == TAU_NAME
            takes = _Choice(gates).among(self._offers(action), is_taken) if is_silent else None
            for place, (number, names) in enumerate(origins.items()):
                offers = [self._parts[number].enabled[name] for name in names]
                chosen = choices[number].among(offers, takes[place] if takes else is_taken)
                for name, literal in zip(names, chosen, strict=True):
                    own[number][name].append(literal)
        return gates.any(
            part.take({name: gates.any(literals) for name, literals in actions.items()})
            for part, actions in zip(self._parts, own, strict=True)
        )

    def _offers(self, action: str) -> list[int]:
        origins = self._origins[action].items()
        return [self._gates.any(self._parts[n].enabled[name] for name in names) for n, names in origins]

    def _covers(self, parts: set[int]) -> bool:
        """As in `Network`: a composite can end if the parts that do have all of its actions."""
        visible = (takers for action, takers in self._origins.items() if action != TAU_NAME)
        return bool(parts) and not any(map(parts.isdisjoint, visible))
