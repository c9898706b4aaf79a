"""Random runs, 64 at once: from reset, to see what still changes late, and from random states."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, Aig
from riata.kernels.aigs.cpu import snapshots
from riata.kernels.compilation import Array
from riata.learners.probes import budget
from riata.learners.probes.measures import AnyStateMeasures, SimulationMeasures, share
from riata.learners.probes.nearness import with_goals, with_stuck_region
from riata.learners.probes.reducing import as_circuit
from riata.learners.probes.runs import (
    Runs,
    distinct,
    new_states,
    node_hashes,
    ones,
    rarity,
    toggle_rates,
    true_shares,
    unchanged_snapshots,
)
from riata.learners.probes.structure import targets_of

_SEED, _LANES = 0, 64
_FEWEST_SNAPSHOTS, _MOST_SNAPSHOTS, _SNAPSHOTS_FROM_ANYWHERE = 4, 96, 16


class Simulated(NamedTuple):
    runs: Runs
    true: Array
    """By node, as are the next two. See `ACTIVITY`."""
    toggles: Array
    first_change: Array
    equal_gates: float
    measures: SimulationMeasures

    @property
    def is_stuck(self) -> Array:
        return (self.true == 0) | (self.true == 1)


def simulate(aig: Aig) -> Simulated:
    """From reset. The first half of the snapshots follow one another, and the rest lie ever further apart."""
    circuit, count = as_circuit(aig, aig.bad[0] if len(aig.bad) else FALSE), _affordable(aig, _MOST_SNAPSHOTS)
    steps = max(count, min(budget.SIMULATED_STEPS, budget.SIMULATION // (aig.nodes + 4 * aig.first_gate)))
    later = np.geomspace(count // 2, steps, count - count // 2 + 1).round().astype(int).tolist()
    ticks = sorted({*range(1, count // 2), *later})
    taken = snapshots(circuit, _SEED, ticks, budget.SIMULATION)
    runs, steps = Runs.of(ticks, taken), ticks[len(taken.legal) - 1]
    true, toggles = true_shares(runs), toggle_rates(runs.rows(slice(count // 2)))
    unchanged = unchanged_snapshots(runs)
    has_changed = unchanged < len(runs.ticks)
    first_change = np.append(np.log(runs.ticks) / np.log(steps + 1), 1)[unchanged]
    latches, gates = slice(aig.first_latch, aig.first_gate), slice(aig.first_gate, None)
    measures = SimulationMeasures(
        found=taken.hit is not None,
        legal=runs.samples / (_LANES * len(taken.legal)),
        stuck_latches=share((~has_changed[latches]).sum(), aig.latches),
        stuck_gates=share((~has_changed[gates]).sum(), len(aig.gates)),
        late_changes=share((has_changed & (2 * unchanged >= len(runs.ticks))).sum(), has_changed.sum()),
        last_change=(first_change * has_changed)[latches].max(initial=0),
        new_states=new_states(runs, latches),
    )
    hashes = node_hashes(runs)
    measures = with_goals(measures, aig, runs)
    measures = with_stuck_region(measures, aig, runs.samples, true, first_change, hashes)
    equal_gates = 1 - share(distinct(hashes) - distinct(hashes[: aig.first_gate]), len(aig.gates))
    return Simulated(runs, true, toggles, first_change, equal_gates, measures)


def simulate_from_anywhere(aig: Aig, is_stuck: Array) -> tuple[Array, AnyStateMeasures]:
    """By node: its share of true values. `is_stuck` has the nodes that never changed from reset."""
    ticks = list(range(1, 1 + max(_FEWEST_SNAPSHOTS, _affordable(aig, 4 * _SNAPSHOTS_FROM_ANYWHERE) // 4)))
    circuit = as_circuit(replace(aig, reset=aig.latch_literals))
    runs = Runs.of(ticks, snapshots(circuit, _SEED, ticks, budget.SIMULATION // 4))
    first, late = runs.rows(slice(2)), runs.rows(slice(len(runs.ticks) // 2, None))
    early_rarity, late_rarity = (
        rarity(share(ones(part.words(targets_of(aig))).min(initial=part.samples), part.samples))
        for part in (first, late)
    )
    true, stuck = true_shares(late), is_stuck[aig.first_gate :]
    unstuck = share((stuck & (true % 1 > 0)[aig.first_gate :]).sum(), stuck.sum())
    return true_shares(runs), AnyStateMeasures(early_rarity, late_rarity - early_rarity, unstuck)


def _affordable(aig: Aig, most: int) -> int:
    return max(_FEWEST_SNAPSHOTS, min(most, budget.SNAPSHOT_WORDS // aig.nodes))
