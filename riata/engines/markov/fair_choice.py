"""Whether a formula holds with probability one, which is what it means to hold under fair choice.

It does unless state splitting leaves a false node over an initial state. The counterexample then leads
from that node to an anchor, and goes round the generic path of the anchor's bottom component.
"""

from __future__ import annotations

import numpy as np

from riata.engines.lassos import lasso
from riata.engines.markov.chain import Chain
from riata.engines.markov.refinement import Refinement
from riata.engines.markov.splitting import Splitting
from riata.engines.protocol import GraphProblem, Outcome
from riata.kernels.compilation import Array
from riata.kernels.markov.walks import SLOT, WALKER, follow, shortest_moves
from riata.options import Options
from riata.runtime.deadline import Deadline


def decide(problem: GraphProblem, options: Options, deadline: Deadline) -> Outcome:
    """Decide on the graph alone. Dead ends repeat, and bounds need no unrolling.

    A run that follows the lasso far enough almost surely fails, however it then goes on. The detail
    `component` is the states of the bottom component that the lasso loops in.
    """
    model, formula = problem.kripke, problem.formula
    chain = Chain.of(model)
    splitting = Splitting(chain, options.memory_bytes, deadline)
    truth = splitting.by_truth(formula)
    failing = (truth.labels == 0) & (chain.depth[truth.state] == 0)
    if not failing.any():
        return Outcome(True, engine="compositional", stage="fair choice")
    component, prefix = _path_to_nearest_anchor(_with_closed_paths(splitting, truth), failing)
    loop = _generic_cycle(splitting, component)
    path = lasso(chain.origin[np.concatenate([prefix, loop])], len(prefix))
    inside = chain.origin[chain.bottom_component == component].astype(np.int32)
    return Outcome(False, path, "compositional", stage="fair choice", details={"component": inside})


def _with_closed_paths(splitting: Splitting, truth: Refinement) -> Refinement:
    """Extend each generic path back to the entrance at which it ends, so that it is a cycle."""
    is_entrance = np.zeros(splitting.chain.states, np.bool_)
    is_entrance[splitting.chain.entrances] = True
    return splitting.extend_paths(truth, is_entrance[truth.state], must_move=False)


def _path_to_nearest_anchor(truth: Refinement, failing: Array) -> tuple[int, Array]:
    """The anchor's number, and the states before it on a shortest path from a failing node."""
    starts, predecessors = truth.graph
    # One more node, whose predecessors are the anchors, lets one search start from them all.
    graph = np.append(starts, starts[-1] + len(truth.anchors)), np.append(predecessors, truth.anchors)
    beyond, anywhere = np.array([truth.nodes], np.int32), np.zeros(truth.nodes + 1, np.int32)
    moves = shortest_moves(graph, anywhere, np.append(failing, False), beyond, must_move=True)
    _, visited = follow(graph, beyond, moves)
    return int(moves[0, SLOT]), truth.state[visited[:0:-1]]


def _generic_cycle(splitting: Splitting, component: int) -> Array:
    """The states of the component's closed generic path, or of a shortest cycle if that path is empty."""
    chain = splitting.chain
    own = [moves[moves[:, WALKER] == component] for moves in splitting.moves]
    graph = chain.reversed
    if not sum(map(len, own)):
        is_entrance = np.arange(chain.states) == chain.entrances[component]
        own = [shortest_moves(graph, chain.bottom_component, is_entrance, chain.entrances, must_move=True)]
    return follow(graph, chain.entrances, np.concatenate(own))[1][::-1]
