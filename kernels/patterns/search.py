"""One question, from its program to its verdict and lasso, by one team of threads.

The product is explored breadth-first, and tested for an accepting cycle whenever it has grown fourfold, so
that a near violation costs little and has a short lasso. Once the automaton's sink is met, every way on is
accepting, and only the sink is explored further.
"""

from __future__ import annotations

from riata.kernels.compilation import inlined
from riata.kernels.graphs.steps import Int32s, wide
from riata.kernels.patterns.cycles import find_cycle, shorten_cycle, write_lasso
from riata.kernels.patterns.layout import (
    FIRST_CORE,
    HOLDS,
    INITIAL,
    LINK,
    MARKS,
    OUTCOME,
    PARENT,
    SINK,
    STATES,
    UNDECIDED,
    VIOLATED,
    Answers,
    Questions,
    Structure,
    Workspaces,
)
from riata.kernels.patterns.product import EXPLORE, MET_SINK, NEAREST, TAIL, Product, evaluate, stamp, sweep
from riata.kernels.patterns.team import Team, agreed, effort_of, fetch_add, fetch_max, synchronize

_GROWTH = 4


@inlined
def _search(team: Team, product: Product, initial: Int32s, effort: int) -> tuple[int, int, int, int]:
    """The outcome, the effort left, and the part of the queue that was tested last."""
    automaton, counters, marks, queue = product.automaton, product.counters, product.marks, product.queue
    states = len(product.indptr) - 1
    for number in range(team.lane, len(initial), team.lanes):
        vertex = wide(automaton[INITIAL]) * states + initial[number]
        if not fetch_max(team, marks, MARKS * vertex + PARENT, stamp(0, vertex)):
            queue[fetch_add(team, counters, TAIL, 1)] = vertex
    core, sink = wide(automaton[FIRST_CORE]) * states, wide(automaton[SINK]) * states
    first = head = lowest = depth = due = wide(0)
    tail = agreed(team, counters, TAIL)
    while effort >= 0:
        if lowest < sink and agreed(team, counters, MET_SINK):
            first, lowest, core, due = head, sink, sink, 0
        depth += 1
        sweep(team, product, EXPLORE, head, tail, lowest, depth)
        effort -= effort_of(team, tail - head)
        head, tail = tail, agreed(team, counters, TAIL)
        has_core = core < sink or lowest == sink
        if has_core and (head == tail or head - first >= due):
            due = _GROWTH * (head - first)
            outcome, effort = find_cycle(team, product, first, head, core, effort)
            if outcome != HOLDS:
                return outcome, effort, first, head
        if head == tail:
            return HOLDS, effort, first, head
    return UNDECIDED, effort, first, head


@inlined
def decide(
    team: Team,
    number: int,
    effort: int,
    structure: Structure,
    questions: Questions,
    answers: Answers,
    spaces: Workspaces,
    space: int,
) -> int:
    """Answer a question, unless that takes sweeping over `effort` vertices. Returns how many it swept.

    The marks in the workspace are zero before and after, but for the degrees.
    """
    span, states = questions.spans[number], len(structure.indptr) - 1
    automaton, counters = questions.automata[span[0] : span[1]], spaces.counters[space]
    truth, queue = spaces.truth[space], spaces.queue[space]
    marks = spaces.marks[space][: MARKS * states * wide(automaton[STATES])]
    evaluate(team, questions.programs[span[2] : span[3]], structure.columns, truth)
    if team.lane == 0:
        counters[TAIL] = counters[MET_SINK] = counters[NEAREST] = 0
    synchronize(team)
    product = Product(structure.indptr, structure.indices, automaton, counters, truth, marks, queue)
    outcome, left, first, last = _search(team, product, structure.initial, effort)
    if outcome == VIOLATED:
        vertex = shorten_cycle(team, product, first, last, effort)
        if team.lane == 0 and vertex >= 0:
            write_lasso(marks, vertex, states, answers.fields[number], answers.lassos, answers.used)
    elif team.lane == 0:
        answers.fields[number, OUTCOME] = outcome
    for position in range(team.lane, agreed(team, counters, TAIL), team.lanes):
        at = MARKS * wide(queue[position])
        marks[at + PARENT] = marks[at + LINK] = 0
    return effort - left
