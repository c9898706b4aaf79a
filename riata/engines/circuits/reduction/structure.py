"""Reductions that read only the graph: the cone of influence, constant folding and structural hashing.

Logic outside the cone of the properties and constraints can always move, so dropping it keeps every verdict.
This is plain Python, since importing Numba would take longer than most circuits do.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import FALSE, TRUE, Aig, Literals, literals
from riata.circuits.builder import Builder
from riata.circuits.evidence import Clauses
from riata.engines.circuits.reduction.lifting import Reduction, translated


def cone(aig: Aig) -> Reduction:
    start = _without_reset_functions(aig) if aig.has_reset_functions else _identity(aig)
    trimmed = start.then(_trimmed(start.aig))
    if _is_hashed(trimmed.aig):
        return trimmed
    return trimmed.then(_trimmed(_hashed(trimmed.aig, own_literals(trimmed.aig))[0]))


def merged(aig: Aig, representatives: Literals, depth: int = 1) -> Reduction:
    """With each node replaced by its representative: itself, or a literal of an earlier node.

    The equalities must be inductive, and hold at each step that follows steps that meet the constraints.
    So they hold whether or not that step meets them, and the constraints may be rewritten too.
    """
    hashed, images = _hashed(aig, representatives)
    return replace(_trimmed(hashed), original=aig, monitored=aig, facts=_equalities(images), depth=depth)


def own_literals(aig: Aig) -> Literals:
    return 2 * np.arange(aig.nodes, dtype=np.int32)


def _identity(aig: Aig) -> Reduction:
    return Reduction(aig, aig, aig, own_literals(aig), Clauses.of())


def _equalities(images: Literals) -> Clauses:
    """Those that hashing found are among them: a checker would have to search for them otherwise."""
    clauses: list[tuple[int, ...]] = []
    for node in np.flatnonzero(images >> 1 != np.arange(len(images))).tolist():
        own, image = 2 * node, int(images[node])
        clauses += [(own ^ image ^ 1,)] if image <= TRUE else [(own ^ 1, image), (own, image ^ 1)]
    return Clauses.of(clauses)


def _without_reset_functions(aig: Aig) -> Reduction:
    """Their latches become uninitialised, and a constraint on the first step gives them their values."""
    is_computed = (aig.reset > TRUE) & (aig.reset != aig.latch_literals)
    needed = is_computed & _influence(aig)[aig.first_latch : aig.first_gate]
    monitored, agreed = aig, literals()
    if needed.any():
        builder = Builder(aig)
        first = builder.latch(TRUE)
        builder.next[first] = FALSE
        pairs = zip(aig.latch_literals[needed].tolist(), aig.reset[needed].tolist(), strict=True)
        agreed = builder.renumbered([builder.either(first ^ 1, builder.same(*pair)) for pair in pairs])
        monitored = builder.finish(
            bad=aig.bad, constraints=aig.constraints, justice=aig.justice, fairness=aig.fairness
        )
    plain = replace(
        monitored,
        reset=np.where(monitored.reset > TRUE, monitored.latch_literals, monitored.reset),
        constraints=np.concatenate([monitored.constraints, agreed]),
    )
    return Reduction(aig, plain, monitored, own_literals(plain), Clauses.of(agreed[:, None].tolist()))


def _influence(aig: Aig) -> NDArray[np.bool_]:
    """By node: whether a property or a constraint depends on it."""
    unread = np.zeros(aig.first_latch, np.int32)
    lefts = (np.concatenate([unread, aig.next, aig.gates[:, 0]]) >> 1).tolist()
    rights = (np.concatenate([unread, aig.reset, aig.gates[:, 1]]) >> 1).tolist()
    stack = (np.concatenate([[FALSE], aig.bad, aig.constraints, aig.fairness, *aig.justice]) >> 1).tolist()
    is_reached = bytearray(aig.nodes)
    while stack:
        node = stack.pop()
        while not is_reached[node]:
            is_reached[node] = True
            stack.append(rights[node])
            node = lefts[node]
    return np.frombuffer(is_reached, np.bool_)


def _trimmed(aig: Aig) -> Reduction:
    is_kept = _influence(aig)
    latches, gates = is_kept[aig.first_latch : aig.first_gate], is_kept[aig.first_gate :]
    inputs = int(is_kept[1 : aig.first_latch].sum())
    kept = replace(
        aig, inputs=inputs, next=aig.next[latches], reset=aig.reset[latches], gates=aig.gates[gates]
    )
    renumbered = rewritten(kept, 2 * (np.cumsum(is_kept, dtype=np.int32) - 1))
    return Reduction(aig, renumbered, aig, own_literals(aig)[is_kept], Clauses.of())


def _is_hashed(aig: Aig) -> bool:
    low, high = aig.gates.min(axis=1).astype(np.int64), aig.gates.max(axis=1)
    keys = np.sort(low << 32 | high)
    return not ((low <= TRUE).any() or (low >> 1 == high >> 1).any() or (keys[1:] == keys[:-1]).any())


def _hashed(aig: Aig, representatives: Literals) -> tuple[Aig, Literals]:
    """Nodes keep their numbers, but nothing reads one that has an earlier image. Returns the images too."""
    images = np.stack([representatives, representatives ^ 1], axis=1).ravel().tolist()
    known: dict[int, int] = {}
    for own, left, right in zip(
        range(2 * aig.first_gate, 2 * aig.nodes, 2), *aig.gates.T.tolist(), strict=True
    ):
        low, high = images[left], images[right]
        if low > high:
            low, high = high, low
        if images[own] != own:
            image = images[images[own]]
            known.setdefault(low << 32 | high, image)
        elif low == FALSE or low ^ high == 1:
            image = FALSE
        elif low in (TRUE, high):
            image = high
        else:
            image = known.setdefault(low << 32 | high, own)
        if image != own:
            images[own], images[own + 1] = image, image ^ 1
    table = literals(images[::2])
    return rewritten(aig, table), table


def rewritten(aig: Aig, table: Literals) -> Aig:
    constraints = np.unique(translated(table, aig.constraints))
    return Aig(
        aig.inputs,
        translated(table, aig.next),
        translated(table, aig.reset),
        translated(table, aig.gates),
        translated(table, aig.bad),
        constraints[constraints != TRUE],
        tuple(translated(table, recurring) for recurring in aig.justice),
        translated(table, aig.fairness),
    )
