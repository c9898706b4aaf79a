"""The order in which a warp prefers its basic blocks, for the count of busy lanes (driver/lanes.c).

It is a weak topological order (Bourdoncle 1993): a block comes after all that lead to it, apart from jumps
back to a loop's head, and each loop's blocks stand together. The jump back has a rank of its own, after the
loop's body, so that no lane starts an iteration before the others have finished theirs.
"""

import math
from collections import defaultdict
from typing import NamedTuple


class Ranking(NamedTuple):
    blocks: dict[int, int]
    """The rank of each block that can be reached from block 0."""
    back_edges: dict[tuple[int, int], int]
    count: int


def rank(successors: list[list[int]]) -> Ranking:
    order = _reverse_postorder(successors)
    place = {block: index for index, block in enumerate(order)}
    predecessors = defaultdict(list)
    for block in order:
        for successor in successors[block]:
            predecessors[successor].append(block)
    latches = {head: [each for each in predecessors[head] if place[each] >= place[head]] for head in order}

    # A block's key is the places of the heads of the loops around it, outermost first, and then its own.
    loops_around = {block: [] for block in order}
    for head in order:
        if latches[head]:
            body, pending = {head}, list(latches[head])
            while pending:
                if (block := pending.pop()) not in body and place[block] > place[head]:
                    body.add(block)
                    pending += predecessors[block]
            for block in body:
                loops_around[block].append(place[head])
    block_keys = {block: (*loops_around[block], place[block]) for block in order}
    edge_keys = {(latch, head): (*loops_around[head], math.inf) for head in order for latch in latches[head]}
    ranks = {key: index for index, key in enumerate(sorted({*block_keys.values(), *edge_keys.values()}))}
    return Ranking(
        {block: ranks[key] for block, key in block_keys.items()},
        {edge: ranks[key] for edge, key in edge_keys.items()},
        len(ranks),
    )


def _reverse_postorder(successors: list[list[int]]) -> list[int]:
    finished, seen, path = [], {0}, [(0, iter(successors[0]))]
    while path:
        following = next((each for each in path[-1][1] if each not in seen), None)
        if following is None:
            finished.append(path.pop()[0])
        else:
            seen.add(following)
            path.append((following, iter(successors[following])))
    return finished[::-1]
