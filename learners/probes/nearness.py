"""How near random runs came to the property, and whether chance or an invariant keeps them from it."""

from __future__ import annotations

import numpy as np

from riata.circuits.aig import Aig, Literals, literals
from riata.kernels.compilation import Array
from riata.learners.probes.measures import SimulationMeasures, log, share
from riata.learners.probes.runs import Runs, lanes, ones, rarity
from riata.learners.probes.structure import reached, reading, targets_of

_MOST_GOALS = 256
_TELLING_HITS = 16
"""If chance would have made a gate true so often, and it never was, its operands exclude each other."""


def _goals(aig: Aig) -> Literals:
    """A latch that only reports the bad state a step later is looked through."""
    if aig.justice:
        return aig.justice[0][:_MOST_GOALS]
    pending, goals, seen = [int(aig.bad[0])], list[int](), set[int]()
    for literal in pending:
        if literal in seen:
            continue
        seen.add(literal)
        node, has_room = literal >> 1, len(pending) < 2 * _MOST_GOALS
        if has_room and node >= aig.first_gate and not literal & 1:
            pending += aig.gates[node - aig.first_gate].tolist()
        elif len(pending) == 1 and aig.first_latch <= node < aig.first_gate:
            pending.append(int(aig.next[node - aig.first_latch]) ^ literal & 1)
        else:
            goals.append(literal)
    return literals(goals or pending[:1])


def with_goals(measures: SimulationMeasures, aig: Aig, runs: Runs) -> SimulationMeasures:
    words = runs.words(goals := _goals(aig))
    times = ones(words)
    return measures._replace(
        goals_met=share((times > 0).sum(), len(goals)),
        goals_at_once=share(lanes(words).sum(axis=1, dtype=np.int16).max(initial=0), len(goals)),
        rarest_goal=rarity(share(times[times > 0].min(initial=runs.samples), runs.samples)),
    )


def with_stuck_region(
    measures: SimulationMeasures, aig: Aig, samples: int, true: Array, first_change: Array, hashes: Array
) -> SimulationMeasures:
    """The arrays are by node."""
    is_stuck = true % 1 == 0
    is_read = reached(reading(aig, targets_of(aig), is_stuck))
    region, border = is_read & is_stuck, is_read & ~is_stuck
    operands = aig.gates[region[aig.first_gate :]]
    operands = operands[border[operands >> 1].all(axis=1)]
    expected = samples * np.abs(true[operands >> 1] - (operands & 1)).prod(axis=1)
    alike = np.unique(hashes[border], return_counts=True)[1]
    return measures._replace(
        stuck_region=log(region.sum()),
        border_change=first_change[border].max(initial=0),
        border_rarity=rarity(np.minimum(true, 1 - true)[border].min(initial=1)),
        border_twins=share(alike[alike > 1].sum(), alike.sum()),
        exclusions=share((expected >= _TELLING_HITS).sum(), len(expected)),
        weakest_exclusion=log(expected.min()) if len(expected) else 0,
    )
