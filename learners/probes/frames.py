"""The first frames of IC3: whether its lemmas converge, or its obligations close in on the initial states."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.circuits.aig import Aig
from riata.circuits.evidence import Clauses
from riata.engines.circuits.ic3 import Ic3
from riata.kernels.compilation import Array
from riata.kernels.ic3 import search, state
from riata.kernels.sat import store
from riata.learners.probes.measures import Ic3Measures, log, share
from riata.learners.probes.simulating import Simulated
from riata.runtime.deadline import Deadline

_MOST_FRAMES = 500
"""Beyond them, calls from Python would cost more than the work that is counted."""
_MOST_TESTED_WORDS = 500_000


class Frames(NamedTuple):
    refuted: int
    """How many of the bad literals, from the first on."""
    last_share: float
    """Of the work, for the bad literal after those."""
    lemma_use: Array
    """By latch, up to 1 for the one in most lemmas."""
    measures: Ic3Measures


def run_ic3(aig: Aig, original: Aig, simulated: Simulated, most_work: int, deadline: Deadline) -> Frames:
    """On each bad literal in turn. `aig` is the simulated circuit, perhaps with a monitor's latches added."""
    ic3, refuted, answer, work_before = Ic3(aig), 0, search.PAUSED, 0
    history = [(0, 0)]
    for bad in aig.bad.tolist():
        answer = search.PAUSED
        for answer in ic3.stretches(bad, most_work):  # noqa: B007
            deadline.check()
            history.append((int(store.work_done(ic3.solver)), ic3.frames))
            if ic3.frames >= _MOST_FRAMES:
                break
        if answer != search.REFUTED:
            break
        refuted, work_before = refuted + 1, history[-1][0]
    work, count = history[-1][0], ic3.solver.counters
    measures = Ic3Measures(
        proved=answer == search.PROVED,
        refuted=answer == search.REFUTED,
        work=log(min(work, most_work)),
        frames=log(ic3.frames),
        frames_trend=log(ic3.frames) - log(max(frames for done, frames in history if 4 * done <= work)),
        conflicts_a_query=log(share(count[store.CONFLICTS], count[store.QUERIES])),
    )
    lemmas = ic3.lemmas_above(store.DELETED)
    uses = np.bincount(lemmas.literals >> 1, minlength=aig.first_gate)[aig.first_latch : original.first_gate]
    measures = measures._replace(latches_in_lemmas=share((uses > 0).sum(), len(uses)))
    if len(lemmas):
        measures = _with_lemmas(measures, ic3, lemmas, _are_false(lemmas, original, simulated))
    if ic3.state.counters[state.OBLIGATIONS]:
        measures = _with_obligations(measures, ic3, original, simulated.true)
    return Frames(
        refuted, share(work - work_before, work), np.log1p(uses) / np.log1p(uses.max(initial=1)), measures
    )


def _with_lemmas(measures: Ic3Measures, ic3: Ic3, lemmas: Clauses, is_false: Array) -> Ic3Measures:
    frames = ic3.state.frames[: ic3.state.counters[state.LEMMAS]]
    frames, sizes = frames[frames > store.DELETED], np.diff(lemmas.starts)
    is_top = frames >= ic3.frames - 1
    # The frame below the top may still be waiting for its lemmas to be pushed.
    deltas = np.bincount(frames[~is_top], minlength=max(0, ic3.frames - 1))[1:]
    deltas = deltas if len(deltas) else np.array([len(frames)])
    return measures._replace(
        lemmas=log(len(frames)),
        lemma_size=log(sizes.mean()),
        invariant_lemmas=(frames == store.FOR_EVER).mean(),
        top_lemmas=is_top.mean(),
        surviving_lemmas=len(frames) / ic3.state.counters[state.SERIAL],
        false_lemmas=is_false.mean(),
        false_top_lemmas=share(is_false[is_top].sum(), is_top.sum()),
        least_delta=log(deltas.min()),
        least_delta_share=share(deltas.min(), deltas.mean()),
    )


def _are_false(lemmas: Clauses, original: Aig, simulated: Simulated) -> Array:
    """By lemma. A literal of a monitor counts as true."""
    runs = simulated.runs
    stride = 1 + len(runs.legal) * len(lemmas.literals) // _MOST_TESTED_WORDS
    runs = runs.rows(slice(None, None, -stride))
    words = runs.words(np.append(np.where(lemmas.literals < 2 * original.first_gate, lemmas.literals, 1), 0))
    return (np.bitwise_or.reduceat(words, lemmas.starts[:-1], axis=1) != runs.legal[:, None]).any(axis=0)


def _with_obligations(measures: Ic3Measures, ic3: Ic3, original: Aig, true: Array) -> Ic3Measures:
    count = ic3.state.counters
    table = ic3.state.obligations.reshape(-1, state.FIELDS)[: count[state.OBLIGATIONS]]
    pool, starts, sizes = (
        ic3.state.pool[: count[state.POOL_END]],
        table[:, state.START],
        table[:, state.LATCHES],
    )

    def in_cubes(is_counted: Array) -> Array:
        """By obligation, given a mask of literals."""
        totals = np.append(0, np.cumsum(is_counted[pool]))
        return totals[starts + sizes] - totals[starts]

    is_unseen = np.zeros(2 * count[state.FIRST_GATE], np.bool_)
    is_unseen[: 2 * original.first_gate] = (true[: original.first_gate, None] == [0, 1]).ravel()
    distances = in_cubes(ic3.state.is_never_initial)
    return measures._replace(
        obligations_a_lemma=log(len(table)) - measures.lemmas,
        obligation_depth=log(table[:, state.DEPTH].max() + 1) - log(ic3.frames),
        obligation_size=share(sizes.mean(), count[state.FIRST_GATE] - count[state.FIRST_LATCH]),
        obligation_distance=share(distances.min(), distances.mean()),
        plausible_obligations=(in_cubes(is_unseen) == 0).mean(),
    )
