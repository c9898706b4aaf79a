"""A better variable order for given BDDs, by sifting (Rudell 1993).

Each bit in turn is moved through the order, with its next-state twin, and left where the BDDs were
smallest. This runs on copies in a manager of its own, whose tiny cache makes a swap cheap.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from oxidd.bcdd import BCDDManager

from riata.encodings.bdd.space import Bdd, Space
from riata.encodings.circuit.gates import Bit

_GROWTH = 1.15
"""A bit turns back once the BDDs have grown by this factor."""
_GAIN = 0.75
_MOST_SINGLE_BITS = 80
"""With more, neighbouring bits of a variable move together."""


def sifted_order(space: Space, roots: Sequence[Bdd], effort: int) -> list[Bit] | None:
    """An order that is clearly better, if one is found within `effort`, the sum of the sizes tried."""
    size = sum(root.node_count() for root in roots)
    manager = BCDDManager(min(20 * size + 100_000, 2**31), 1024, 1)
    manager.add_vars(space.manager.num_vars())
    copies = _copied(space, manager, roots)
    manager.gc()
    first = least = manager.num_inner_nodes()
    bits = [bit for bit in space.levels if bit.variable < len(space.system.variables)]
    singly = len(bits) <= _MOST_SINGLE_BITS
    order = [tuple(group) for _, group in groupby(bits, key=lambda bit: bit if singly else bit.variable)]
    levels = {unit: [level for bit in unit for level in _twins(space, bit)] for unit in order}

    def measure(units: Sequence[tuple[Bit, ...]]) -> int:
        space.deadline.check()
        manager.set_var_order([level for unit in units for level in levels[unit]])
        return manager.num_inner_nodes()

    for unit in order * 2:
        start = order.index(unit)
        others = order[:start] + order[start + 1 :]
        for places in (range(start - 1, -1, -1), range(start + 1, len(order))):
            for place in places:
                trial = [*others[:place], unit, *others[place:]]
                size = measure(trial)
                effort -= size
                if size < least:
                    least, order = size, trial
                if size > _GROWTH * least:
                    break
        if effort < 0:
            break
    del copies
    return [bit for unit in order for bit in unit] if least < _GAIN * first else None


def _twins(space: Space, bit: Bit) -> range:
    level = space.levels[bit]
    return range(level, level + 1 + (space.states >> level & 1))


def _copied(space: Space, manager: BCDDManager, roots: Sequence[Bdd]) -> list[Bdd]:
    copies, pending = {space.true: manager.true(), space.false: manager.false()}, list(roots)
    while pending:
        node = pending.pop()
        if node not in copies and (children := node.cofactors()):
            if missing := [child for child in children if child not in copies]:
                pending += [node, *missing]
            else:
                copies[node] = manager.var(node.node_var() or 0).ite(copies[children[0]], copies[children[1]])
    return [copies[root] for root in roots]
