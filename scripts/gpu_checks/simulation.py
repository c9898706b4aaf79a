"""Statistical checking: random runs of a random Markov chain under a monitor."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from riata.engines.markov.chain import Chain
from riata.engines.markov.simulation import Simulation
from riata.logic.parser import parse
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts.gpu_checks import Check, Scale

FORMULA = "G(request -> F<=20 grant)"
_DEGREE = 4


def random_chain(states: int) -> Kripke:
    """Every fourth state grants and the others request, so that a run fails now and then."""
    rng = np.random.default_rng(0)
    weights = rng.dirichlet(np.full(_DEGREE, 10), states).ravel()
    grants = np.arange(states) % 4 == 0
    targets = rng.integers(states, size=_DEGREE * states)
    targets[::_DEGREE] = np.roll(np.arange(states), -1)
    labels = {"request": ~grants, "grant": grants}
    return Kripke(np.arange(0, len(targets) + 1, _DEGREE), targets, [0], labels, probabilities=weights)


def _agree(runs: int, expected: tuple[int, str], found: tuple[int, str]) -> bool:
    return 0 < found[0] == expected[0] < runs and found[1] == "cuda"


def run(scale: Scale) -> Iterator[Check]:
    for states, runs, steps in scale.pick(
        [(100, 300, 100)], [(100, 3000, 200)], [(100, 4 * 10**6, 200), (10**6, 10**6, 200)]
    ):
        chain = Chain.of(random_chain(states))
        simulation = Simulation(chain, parse(FORMULA), steps, 1, Options().memory_bytes, Deadline())
        size = f"{states:,} states, {runs:,} runs of {steps} steps"
        yield Check("simulation", size, partial(simulation.count_violations, runs), partial(_agree, runs))
