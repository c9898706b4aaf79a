"""What each probe measures. Stored weights rely on these names.

A count is given as `log2(1 + count)`, a trend as the difference of two such, and all else is a share or a
flag. A probe that does not apply, or is skipped, leaves its measures at zero.
"""

from __future__ import annotations

import math
from typing import NamedTuple


def log(count: float) -> float:
    return math.log2(1 + count)


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


class ProblemMeasures(NamedTuple):
    is_system: float
    is_network: float
    is_requirements: float
    is_liveness: float
    is_faithful: float
    is_inverted: float
    finding: float
    """1 if some probe came to an end that speaks for the property, and -1 if against it."""


class FormulaMeasures(NamedTuple):
    """Of its negation in negation normal form, which a violation must meet."""

    length: float = 0
    temporal_depth: float = 0
    conjuncts: float = 0
    eventualities: float = 0
    """This and the next are shares of the temporal operators."""
    invariances: float = 0


class CircuitMeasures(NamedTuple):
    """After the reductions."""

    latches: float = 0
    gates: float = 0
    inputs_a_latch: float = 0
    constrained: float = 0
    """The share of the gates that the constraints read."""
    uninitialised: float = 0
    justice_literals: float = 0
    exclusive_ors: float = 0
    multiplexers: float = 0
    logic_depth: float = 0
    depth_from_property: float = 0
    """The most latches on the shortest way from the property to a node."""
    depth_from_inputs: float = 0
    largest_component: float = 0
    """The share of the latches in the largest strongly connected component."""
    cut_width: float = 0
    """The mean number of signals that cross a cut of a depth-first order, which bounds the size of BDDs."""


class ReductionMeasures(NamedTuple):
    skipped: float = 0
    """The circuit is too large for the probes that use a SAT solver."""
    gates_removed: float = 0
    latches_merged: float = 0
    """As equal or constant, by induction."""
    unfinished: float = 0
    conjectures_refuted: float = 0
    """Of the equalities between latches that simulation suggests: the share that is not inductive."""
    equal_gates: float = 0
    """The share of the gates that simulation cannot tell from an earlier node, or a constant."""


class SimulationMeasures(NamedTuple):
    found: float = 0
    legal: float = 0
    """The share of the steps that met the constraints."""
    stuck_latches: float = 0
    stuck_gates: float = 0
    late_changes: float = 0
    """Of the nodes that changed: the share that first did so in the later half of the snapshots."""
    last_change: float = 0
    """The latest first change of a latch, as in `ACTIVITY`."""
    new_states: float = 0
    """The share of the states in the last snapshots that no earlier one had."""
    goals_met: float = 0
    """The goals are the conjuncts of the bad state, or the justice literals."""
    goals_at_once: float = 0
    rarest_goal: float = 0
    """Among those that were met, in bits."""
    stuck_region: float = 0
    """The nodes that never changed and that the property reads through such nodes alone."""
    border_change: float = 0
    """The latest first change of a node that the region reads."""
    border_rarity: float = 0
    """Of the rarest value of such a node, in bits."""
    border_twins: float = 0
    """The share of those nodes that always equalled another of them, as in an equivalence check."""
    exclusions: float = 0
    """Of the region's gates whose operands both changed: the share that chance alone would have made true."""
    weakest_exclusion: float = 0
    """How often it would have, for the least likely. Few times mean a rare event rather than an invariant."""


class AnyStateMeasures(NamedTuple):
    """Of simulation from random states. Rarity is in bits."""

    rarity: float = 0
    """Of the bad state, or of the rarest justice literal, at the start."""
    decay: float = 0
    """How much rarer it is some steps later."""
    unstuck: float = 0
    """Of the gates that never changed from reset: the share that changes late in these runs."""


class BoundedMeasures(NamedTuple):
    found: float = 0
    depth: float = 0
    first_open_depth: float = 0
    """Up to here constants alone rule a violation out."""
    depth_beyond: float = 0
    """The trend from that depth to the one reached."""
    conflicts: float = 0
    conflicts_growth: float = 0
    """The trend from the first two thirds of the depth to the last."""
    gates_a_step: float = 0
    """In the unrolling, as a share of the circuit's."""
    stalled: float = 0
    """The share of the work that went into a query with no answer."""


class InductionMeasures(NamedTuple):
    proved: float = 0
    depth: float = 0
    conflicts: float = 0


class Ic3Measures(NamedTuple):
    """For justice, of IC3 on the monitor of k-liveness."""

    proved: float = 0
    refuted: float = 0
    work: float = 0
    frames: float = 0
    frames_trend: float = 0
    """From a quarter of the work to all of it."""
    lemmas: float = 0
    lemma_size: float = 0
    latches_in_lemmas: float = 0
    invariant_lemmas: float = 0
    top_lemmas: float = 0
    """The share in the two highest frames or above."""
    surviving_lemmas: float = 0
    """Of all that were made or pushed."""
    false_lemmas: float = 0
    """The share that a simulated state violates, and that therefore cannot be part of a proof."""
    false_top_lemmas: float = 0
    least_delta: float = 0
    """The fewest lemmas that one frame has beyond the next. None would be a proof."""
    least_delta_share: float = 0
    """Of the mean."""
    obligations_a_lemma: float = 0
    obligation_depth: float = 0
    """The trend from the frames to the longest chain of obligations."""
    obligation_size: float = 0
    """As a share of the latches."""
    obligation_distance: float = 0
    """The fewest latches in which an obligation differs from reset, as a share of the mean."""
    plausible_obligations: float = 0
    """The share that asks no latch for a value that simulation never gave it."""
    conflicts_a_query: float = 0


class LivenessMeasures(NamedTuple):
    rounds: float = 0
    """In each, all justice literals are met. IC3 found a path with so many."""
    last_round: float = 0
    """The share of IC3's work that went into the search for one more."""
    steady_latches: float = 0
    """The share that cannot change for ever on a fair path."""
    walk_found: float = 0
    walk_died: float = 0
    """All its ways led to dead ends."""
    walk_steps: float = 0
    walk_met: float = 0
    """The share of the justice literals."""
    walk_loops: float = 0
    """Unfair ones."""


GROUPS = {
    "problem": ProblemMeasures,
    "formula": FormulaMeasures,
    "circuit": CircuitMeasures,
    "reduction": ReductionMeasures,
    "simulation": SimulationMeasures,
    "any state": AnyStateMeasures,
    "bmc": BoundedMeasures,
    "induction": InductionMeasures,
    "ic3": Ic3Measures,
    "liveness": LivenessMeasures,
}
FEATURES = tuple(
    f"{group}: {name.replace('_', ' ')}" for group, kind in GROUPS.items() for name in kind.__annotations__
)
