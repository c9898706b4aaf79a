"""Random runs, 64 at once: what still changes late in them, and how near they come to the property."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, Aig, Literals, literals
from riata.kernels.aigs.cpu import Snapshots, snapshots
from riata.kernels.compilation import Array
from riata.learners.probes import budget
from riata.learners.probes.measures import AnyStateMeasures, SimulationMeasures, log, share
from riata.learners.probes.reducing import as_circuit
from riata.learners.probes.structure import reached, reading, targets_of

_SEED, _LANES = 0, 64
_FEWEST_SNAPSHOTS, _MOST_SNAPSHOTS, _SNAPSHOTS_FROM_ANYWHERE = 4, 96, 16
_MOST_GOALS = 256


class Runs(NamedTuple):
    """Snapshots in which some lane met the constraints. Each row of `values` is zero in all other lanes."""

    ticks: Array
    values: Array
    legal: Array

    @classmethod
    def of(cls, ticks: list[int], taken: Snapshots) -> Runs:
        rows = np.flatnonzero(taken.legal)
        values = taken.values if len(rows) == len(taken.legal) else taken.values[rows]
        values &= taken.legal[rows, None]
        return cls(np.array(ticks)[rows], values.view(np.uint64), taken.legal[rows].view(np.uint64))

    @property
    def samples(self) -> int:
        return int(np.bitwise_count(self.legal).sum())

    def rows(self, chosen: slice) -> Runs:
        return Runs(self.ticks[chosen], self.values[chosen], self.legal[chosen])

    def words(self, chosen: Literals) -> Array:
        """By snapshot and literal."""
        return self.values[:, chosen >> 1] ^ self.legal[:, None] * (chosen & 1).astype(np.uint64)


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
    true, toggles = _true_shares(runs), _toggles(runs.rows(slice(count // 2)))
    unchanged = _unchanged_snapshots(runs)
    has_changed = unchanged < len(runs.ticks)
    first_change = np.append(np.log(runs.ticks) / np.log(steps + 1), 1)[unchanged]
    latches, gates = slice(aig.first_latch, aig.first_gate), slice(aig.first_gate, None)
    measures = SimulationMeasures(
        found=taken.hit is not None,
        steps=log(steps),
        legal=runs.samples / (_LANES * len(taken.legal)),
        stuck_latches=share((~has_changed[latches]).sum(), aig.latches),
        stuck_gates=share((~has_changed[gates]).sum(), len(aig.gates)),
        toggles=share(toggles[latches].sum(), aig.latches),
        late_changes=share((has_changed & (2 * unchanged >= len(runs.ticks))).sum(), has_changed.sum()),
        last_change=(first_change * has_changed)[latches].max(initial=0),
        new_states=_new_states(runs, latches),
    )
    measures = _with_goals(measures, runs, _goals(aig))
    graph = reading(aig, targets_of(aig), ~has_changed)
    is_read = reached(graph)
    region, border = is_read & ~has_changed, is_read & has_changed
    measures = measures._replace(
        stuck_region=log(region.sum()),
        stuck_region_latches=share(region[latches].sum(), aig.latches),
        border_change=first_change[border].max(initial=0),
        border_rarity=_rarity(np.minimum(true, 1 - true)[border].min(initial=1)),
    )
    return Simulated(runs, true, toggles, first_change, _equal_gates(runs, aig), measures)


def simulate_from_anywhere(aig: Aig, is_stuck: Array) -> tuple[Array, AnyStateMeasures]:
    """By node: its share of true values. `is_stuck` has the nodes that never changed from reset."""
    ticks = list(range(1, 1 + max(_FEWEST_SNAPSHOTS, _affordable(aig, 4 * _SNAPSHOTS_FROM_ANYWHERE) // 4)))
    circuit = as_circuit(replace(aig, reset=aig.latch_literals))
    runs = Runs.of(ticks, snapshots(circuit, _SEED, ticks, budget.SIMULATION // 4))
    first, late = runs.rows(slice(2)), runs.rows(slice(len(runs.ticks) // 2, None))
    early_rarity, late_rarity = (
        _rarity(share(_ones(part.words(targets_of(aig))).min(initial=part.samples), part.samples), _LANES)
        for part in (first, late)
    )
    true, stuck = _true_shares(late), is_stuck[aig.first_gate :]
    unstuck = share((stuck & (true % 1 > 0)[aig.first_gate :]).sum(), stuck.sum())
    return _true_shares(runs), AnyStateMeasures(early_rarity, late_rarity - early_rarity, unstuck)


def _affordable(aig: Aig, most: int) -> int:
    return max(_FEWEST_SNAPSHOTS, min(most, budget.SNAPSHOT_WORDS // aig.nodes))


def _rarity(frequency: float, samples: int = _LANES * _MOST_SNAPSHOTS) -> float:
    return -float(np.log2(max(frequency, 1 / (4 * samples))))


def _ones(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=0, dtype=np.int32)


def _true_shares(runs: Runs) -> Array:
    return _ones(runs.values) / max(1, runs.samples)


def _toggles(runs: Runs) -> Array:
    both = runs.legal[1:] & runs.legal[:-1]
    return _ones((runs.values[1:] ^ runs.values[:-1]) & both[:, None]) / max(1, int(_ones(both)))


def _unchanged_snapshots(runs: Runs) -> Array:
    """By node: how many passed before it had had both values."""
    nodes = runs.values.shape[1]
    was_true, was_false, count = (
        np.zeros(nodes, np.bool_),
        np.zeros(nodes, np.bool_),
        np.zeros(nodes, np.uint8),
    )
    for values, legal in zip(runs.values, runs.legal, strict=True):
        was_true |= values != 0
        was_false |= values != legal
        count += ~(was_true & was_false)
    return count


def _lanes(words: Array) -> Array:
    """With one more axis, of 64 bits."""
    return np.unpackbits(words.astype("<u8")[..., None].view(np.uint8), axis=-1, bitorder="little")


def _new_states(runs: Runs, latches: slice) -> float:
    """A state's hash has 32 parities, each of a random half of the latches."""
    words = np.ascontiguousarray(runs.values[:, latches].T)
    halves = np.random.RandomState(_SEED).rand(32, len(words)) < 0.5
    parities = np.array([np.bitwise_xor.reduce(words[half], axis=0) for half in halves])
    hashes = (_lanes(parities).astype(np.int64) << np.arange(32)[:, None, None]).sum(axis=0)
    hashes = hashes[_lanes(runs.legal) > 0]
    early = 3 * len(hashes) // 4
    return share((np.unique(hashes, return_index=True)[1] >= early).sum(), len(hashes) - early)


def _equal_gates(runs: Runs, aig: Aig) -> float:
    """Up to negation, which turns a node's hash `h` into that of the legal lanes less `h`."""
    weights = np.random.RandomState(_SEED).randint(2**62, size=len(runs.legal), dtype=np.uint64) * 2 + 1
    hashes = np.einsum("i,ij->j", weights, runs.values)
    hashes = np.minimum(hashes, (weights * runs.legal).sum(keepdims=True) - hashes)
    return 1 - share(_distinct(hashes) - _distinct(hashes[: aig.first_gate]), len(aig.gates))


def _distinct(values: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values))))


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


def _with_goals(measures: SimulationMeasures, runs: Runs, goals: Literals) -> SimulationMeasures:
    words = runs.words(goals)
    times = _ones(words)
    return measures._replace(
        goals_met=share(np.count_nonzero(times), len(goals)),
        goals_at_once=share(_lanes(words).sum(axis=1, dtype=np.int16).max(initial=0), len(goals)),
        rarest_goal=_rarity(share(times[times > 0].min(initial=runs.samples), runs.samples)),
    )
