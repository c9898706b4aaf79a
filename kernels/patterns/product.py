"""The product of one question's automaton with the structure, whose edges are computed when needed.

Vertex `q * states + s` pairs automaton state `q` with state `s`. A search records how it came to a vertex as
a *stamp*, a rank and a predecessor in one number. The greatest stamp wins, which is that of the least rank,
so the outcome does not depend on the order in which threads arrive.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from riata.kernels.compilation import inlined, subroutine
from riata.kernels.graphs.steps import Int32s, Int64Rows, Int64s, wide
from riata.kernels.operators import Op
from riata.kernels.patterns.layout import (
    BOUNDS,
    DEGREE,
    END_OF_ACCEPTING,
    END_OF_INNER,
    END_OF_MOVES,
    FIRST_MOVE,
    HEADER,
    LINK,
    MARKS,
    OPERATOR_BITS,
    PARENT,
    SINK,
    VARIABLES,
)
from riata.kernels.patterns.team import Team, fetch_add, fetch_max

EXPLORE, SEED, REACH, TRIM = range(4)
"""What a sweep does with each edge."""
TAIL, SECOND_TAIL, MET_SINK, NEAREST, QUESTION = range(5)
"""The counters. Exploration has the start of the queue, and the test for a cycle the rest."""
CANDIDATE = 1
"""The link of a vertex that may be on a cycle, before a stamp replaces it. All other links are 0."""
_LAST_RANK = 2**31 - 1


class Product(NamedTuple):
    indptr: Int64s
    indices: Int32s
    automaton: Int32s
    counters: Int64s
    truth: Int64s
    """For each variable, the states in which it is true, as bits."""
    marks: Int64s
    queue: Int32s


@inlined
def stamp(rank: int, vertex: int) -> int:
    return (_LAST_RANK - wide(rank)) << 32 | wide(vertex)


@inlined
def depth_of(marks: Int64s, vertex: int) -> int:
    return _LAST_RANK - (marks[MARKS * vertex + PARENT] >> 32)


@subroutine
def evaluate(team: Team, program: Int32s, columns: Int64Rows, truth: Int64s) -> None:
    """Run the program on 64 states at a time. Each thread keeps to its own words, and so waits for none."""
    words, top = columns.shape[1], 0
    for instruction in program:
        op = instruction & ((1 << OPERATOR_BITS) - 1)
        top += words if op < Op.NOT.value else 0 if op == Op.NOT.value else -words
        for word in range(team.lane, words, team.lanes):
            place = top - words + word
            if op == Op.ATOM.value:
                truth[place] = columns[instruction >> OPERATOR_BITS, word]
            elif op < Op.ATOM.value:
                truth[place] = -1 if op == Op.TRUE.value else 0
            elif op == Op.NOT.value:
                truth[place] = ~truth[place]
            elif op == Op.AND.value:
                truth[place] &= truth[top + word]
            elif op == Op.OR.value:
                truth[place] |= truth[top + word]
            elif op == Op.IMPLIES.value:
                truth[place] = ~truth[place] | truth[top + word]
            else:
                truth[place] ^= truth[top + word] if op == Op.XOR.value else ~truth[top + word]


@inlined
def _at(index: Any) -> Any:
    """An unsigned index spares the test for a negative one."""
    return np.uint64(index)


@inlined
def sweep(team: Team, product: Product, mode: int, first: int, last: int, lowest: int, rank: int) -> None:
    """Follow the edges of the vertices in `queue[first:last]` that are numbered `lowest` or higher."""
    indptr, indices, automaton, counters, truth, marks, queue = product
    states, variables = len(indptr) - 1, automaton[VARIABLES]
    words, sink = (states + 63) >> 6, wide(automaton[SINK]) * states
    end = END_OF_MOVES if mode == EXPLORE else END_OF_ACCEPTING if mode == SEED else END_OF_INNER
    for position in range(first + team.lane, last, team.lanes):
        vertex = wide(queue[_at(position)])
        if vertex < lowest or (mode == SEED and not marks[_at(MARKS * vertex + LINK)]):
            continue
        own = stamp(depth_of(marks, vertex) if mode == SEED else rank, vertex)
        source = wide(np.uint32(vertex) // np.uint32(states))
        state, bounds, letter = vertex - source * states, HEADER + BOUNDS * source, wide(0)
        for variable in range(variables):
            letter |= (truth[_at(variable * words + (state >> 6))] >> (state & 63) & 1) << variable
        first_edge, last_edge = indptr[_at(state)], indptr[_at(state + 1)]
        for move in range(automaton[_at(bounds + FIRST_MOVE)], automaton[_at(bounds + end)], 2):
            if not wide(automaton[_at(automaton[_at(move + 1)] + (letter >> 5))]) >> (letter & 31) & 1:
                continue
            row = wide(automaton[_at(move)]) * states
            for edge in range(first_edge, last_edge):
                target = row + indices[_at(edge)]
                mark = _at(MARKS * target + (PARENT if mode == EXPLORE else LINK))
                if mode == EXPLORE:
                    if marks[mark] < own and not fetch_max(team, marks, mark, own):
                        queue[_at(fetch_add(team, counters, TAIL, 1))] = target
                        if target >= sink:
                            counters[MET_SINK] = 1
                elif marks[mark]:
                    degree = _at(MARKS * target + DEGREE)
                    if mode == TRIM:
                        is_new = fetch_add(team, marks, degree, -1) == 1
                    else:
                        if mode == REACH:
                            fetch_add(team, marks, degree, 1)
                        is_new = marks[mark] < own and fetch_max(team, marks, mark, own) == CANDIDATE
                    if is_new:
                        queue[_at(fetch_add(team, counters, SECOND_TAIL, 1))] = target
