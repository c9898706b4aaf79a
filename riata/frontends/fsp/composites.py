"""Composite processes before they are composed: their alphabets are known, and their states are not yet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from math import prod

from riata.frontends.fsp.reduction import determinised, minimised, without_tau_choices
from riata.models.networks.hierarchy import Hierarchy, Part
from riata.models.networks.lts import TAU_NAME, Lts, Renaming
from riata.models.networks.network import Member, Network
from riata.options import Options, require_memory
from riata.runtime.deadline import Deadline

_BYTES_PER_TRANSITION, _BYTES_PER_CELL = 40, 100  # with the scratch arrays that making them takes
_FEW_STATES = 4096


@dataclass(frozen=True, eq=False)
class Component:
    """A process under the names that labelling, sharing and relabelling have given to its actions."""

    name: str
    source: Lts | Composite
    renaming: Renaming
    """Has every visible action of the source."""

    @classmethod
    def of(cls, name: str, source: Lts | Composite) -> Component:
        visible = source.alphabet[1:] if isinstance(source, Lts) else source.visible
        return cls(name, source, {action: (action,) for action in visible})

    @cached_property
    def alphabet(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self.renaming.values())))

    def renamed(self, renaming: Renaming, name: str | None = None) -> Component:
        composed = {
            action: [new for old in names for new in renaming.get(old, (old,))]
            for action, names in self.renaming.items()
        }
        return replace(self, renaming=composed, name=name or self.name)


@dataclass(eq=False)
class Composite:
    """Components in parallel, under priority; then hiding; then the `reductions`, in order."""

    components: Sequence[Component]
    yielding: frozenset[str] = frozenset()
    """The actions of low priority, perhaps with tau."""
    hidden: frozenset[str] = frozenset()
    reductions: Sequence[str] = ()
    _network: Network | None = field(default=None, init=False)
    _system: Lts | None = field(default=None, init=False)

    @cached_property
    def alphabet(self) -> list[str]:
        """The actions before hiding."""
        return joint_alphabet(self.components)

    @property
    def visible(self) -> list[str]:
        return [action for action in self.alphabet if action not in self.hidden]

    def network(self, options: Options, deadline: Deadline) -> Network:
        """The components in parallel. Those that are composites themselves are composed now."""
        if self._network is None:
            alphabet = (TAU_NAME, *self.alphabet)
            numbers = {action: number for number, action in enumerate(alphabet)}
            members, transitions = [], 0
            for component in self.components:
                deadline.check()
                source = component.source
                system = source if isinstance(source, Lts) else source.system(options, deadline)
                transitions += system.size_when_renamed(component.renaming)
                require_memory(_BYTES_PER_TRANSITION * transitions, options, f"{transitions:,} transitions")
                actions = frozenset(numbers[action] for action in component.alphabet)
                members.append(
                    Member(component.name, system.renumbered(component.renaming, alphabet, numbers), actions)
                )
            self._network = Network(members, self.yielding)
        return self._network

    @cached_property
    def most_states(self) -> int:
        """Before the reductions."""
        sources = (component.source for component in self.components)
        return prod(source.states if isinstance(source, Lts) else source.most_states for source in sources)

    def hierarchy(self, options: Options, deadline: Deadline) -> Hierarchy:
        """Only a composite with reductions is composed: if it is small, or a property, which needs them."""
        parts, is_exact = [], True
        for component in self.components:
            deadline.check()
            source = component.source
            if isinstance(source, Lts):
                parts.append(Part(source, component.renaming))
            elif "property" in source.reductions or (source.reductions and source.most_states <= _FEW_STATES):
                parts.append(Part(source.system(options, deadline), component.renaming))
            else:
                parts.append(Part(source.hierarchy(options, deadline), component.renaming))
                is_exact &= not source.reductions
        return Hierarchy(parts, self.yielding, is_exact)

    def system(self, options: Options, deadline: Deadline) -> Lts:
        """The finished process, as LTSA counts it and as an enclosing composition sees it."""
        if self._system is None:
            network = self.network(options, deadline)
            search = network.search(options, keep_transitions=True).run(options, deadline)
            system = Lts.from_rows(network.alphabet, *search.host_transitions())
            dead_ends = system.dead_ends()
            system = system.ending_at(dead_ends[network.at_end(search, dead_ends)]).hiding(self.hidden)
            self._system = reduced(system, self.reductions, options, deadline)
        return self._system


def joint_alphabet(components: Sequence[Component]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(component.alphabet for component in components)))


def reduced(system: Lts, reductions: Sequence[str], options: Options, deadline: Deadline) -> Lts:
    for reduction in reductions:
        match reduction:
            case "bypass":
                system = without_tau_choices(system, options, deadline)
            case "minimal":
                system = minimised(system, options, deadline)
            case "deterministic":
                system = determinised(system, options, deadline)
            case "property":
                cells = system.states * len(system.alphabet)
                require_memory(_BYTES_PER_CELL * cells, options, f"a property of {system.states:,} states")
                system = system.as_property()
    return system
