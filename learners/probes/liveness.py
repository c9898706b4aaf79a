"""The probes that only a justice property has: the fair walk, and the rounds of k-liveness."""

from __future__ import annotations

from riata.circuits.aig import Aig
from riata.engines.circuits import walk
from riata.engines.circuits.k_liveness import counting_rounds
from riata.engines.circuits.stabilising import Stabilised, stabilising_constraints
from riata.kernels.aigs import fair_walk
from riata.kernels.sat import store
from riata.learners.probes import budget
from riata.learners.probes.frames import Frames, run_ic3
from riata.learners.probes.measures import LivenessMeasures, log, share
from riata.learners.probes.simulating import Simulated
from riata.runtime.deadline import Deadline

_WALK_BYTES = 2**22


def count_rounds(
    aig: Aig, walked: LivenessMeasures, simulated: Simulated, most_work: int, deadline: Deadline
) -> tuple[Frames, LivenessMeasures]:
    stabilised = Stabilised([], [])
    if aig.nodes <= budget.STABILISING_NODES:
        stabilised = stabilising_constraints(aig, deadline, most_work // budget.IC3_PER_STABILISING)
    deadline.check()  # it returns what it has at the deadline, which would differ from run to run
    frames = run_ic3(counting_rounds(aig, stabilised, budget.ROUNDS), aig, simulated, most_work, deadline)
    return frames, walked._replace(
        rounds=log(frames.refuted),
        last_round=frames.last_share,
        steady_latches=share(len(stabilised.steady), aig.latches),
    )


def take_walk(aig: Aig, deadline: Deadline) -> LivenessMeasures:
    solver, path = walk.start(aig, _WALK_BYTES)
    solver.counters[store.MOST_WORK] = budget.WALK
    answers, longest, most_met = [], 0, 0
    for answer in walk.stretches(solver, path):
        deadline.check()
        answers.append(answer)
        steps = int(path.counters[fair_walk.STEPS])
        longest, most_met = max(longest, steps), max(most_met, int((path.met_at[steps] >= 0).sum()))
    return LivenessMeasures(
        walk_found=answers[-1] == fair_walk.FAIR_LOOP,
        walk_died=answers[-1] == fair_walk.NO_PATH,
        walk_steps=log(longest),
        walk_met=share(most_met, len(path.justice)),
        walk_loops=log(answers.count(fair_walk.UNFAIR_LOOP)),
    )
