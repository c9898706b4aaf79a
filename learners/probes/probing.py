"""Runs all probes on a view. They go on after one has settled it, since each engine's time is wanted too."""

from __future__ import annotations

from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from riata.circuits.aig import literals
from riata.engines.circuits.liveness_to_safety import LoopMonitor
from riata.errors import InternalError
from riata.learners.probes import Probed, budget, measures
from riata.learners.probes.bounded import search_induction, search_paths
from riata.learners.probes.formulas import measure_formula
from riata.learners.probes.frames import run_ic3
from riata.learners.probes.liveness import count_rounds, take_walk
from riata.learners.probes.reducing import reduced
from riata.learners.probes.simulating import simulate, simulate_from_anywhere
from riata.learners.probes.structure import measure_circuit
from riata.runtime.deadline import Deadline

if TYPE_CHECKING:
    from riata.portfolio.problem_as_circuit import CircuitView


def probe(view: CircuitView, deadline: Deadline) -> Probed:
    deadline.report("probing the circuit")
    with deadline.enforced():
        return _probe(view, deadline)


def _probe(view: CircuitView, deadline: Deadline) -> Probed:
    (aig, carried), reduction = reduced(view.aig, literals(chain.from_iterable(view.atoms)), deadline)
    deadline.check()
    simulated = simulate(aig)
    true_from_anywhere, any_state = simulate_from_anywhere(aig, simulated.is_stuck)
    deadline.check()
    bmc, induction = measures.BoundedMeasures(), measures.InductionMeasures()
    ic3, liveness, lemma_use = measures.Ic3Measures(), measures.LivenessMeasures(), np.zeros(aig.nodes)
    has_bug = bool(simulated.measures.found)
    if not reduction.skipped:
        cleared, bmc = search_paths(
            LoopMonitor(aig, guesses_state=True).aig if aig.justice else aig, deadline
        )
        if aig.justice:
            liveness = take_walk(aig, deadline)
        has_bug = bool(has_bug or bmc.found or liveness.walk_found)
        if not (has_bug or aig.justice):
            induction = search_induction(aig, cleared, deadline)
        work = budget.IC3_ONCE_SETTLED if has_bug or induction.proved else budget.IC3
        if aig.justice:
            frames, liveness = count_rounds(aig, liveness, simulated, work, deadline)
        else:
            frames = run_ic3(aig, aig, simulated, work, deadline)
        ic3, lemma_use[aig.first_latch : aig.first_gate] = frames.measures, frames.lemma_use

    fails, holds = has_bug or bool(ic3.refuted and not aig.justice), bool(ic3.proved or induction.proved)
    if fails and holds:
        raise InternalError("one probe proved the property that another refuted")
    finding = fails - holds if view.is_inverted else holds - fails
    sources = (view.source == name for name in ("system", "network", "requirements"))
    groups = (
        (*sources, bool(aig.justice), view.is_faithful, view.is_inverted, finding),
        measures.FormulaMeasures() if view.formula is None else measure_formula(view.formula),
        measure_circuit(aig),
        reduction._replace(equal_gates=simulated.equal_gates),
        *(simulated.measures, any_state, bmc, induction, ic3, liveness),
    )
    activity = [simulated.true, simulated.toggles, simulated.first_change, true_from_anywhere, lemma_use]
    images = iter(carried.tolist())
    return Probed(
        aig,
        [[literal for literal in islice(images, len(atom)) if literal >= 0] for atom in view.atoms],
        np.stack(activity, axis=1).astype(np.float32),
        np.fromiter(chain.from_iterable(groups), np.float32),
        has_bug,
        holds if fails or holds else None,
    )
