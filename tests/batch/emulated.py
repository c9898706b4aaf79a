"""Run under the emulator: the batch kernels against the CPU, and what they count."""

from itertools import count
from unittest import mock

import numpy as np

from riata.engines import packed
from riata.evidence.packed import replay_all
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.compositional.solver import BOUNDS, HOLDS, LASSOS, OUTCOME, STAGE, VIOLATED
from riata.learners.families import random_problem
from riata.models.kripke import Kripke
from riata.models.outline import outline_kripke
from tests import emulator


def batch_of(problems):
    outlines = [outline_kripke(model) for model, _ in problems]
    return packed.pack(outlines, range(len(problems)), [text for _, text in problems]).batch


def ring(states, atoms=2):
    """Atom number `i` is true in state `i` alone."""
    edges = np.column_stack([np.arange(states), np.arange(1, states + 1) % states])
    labels = np.eye(states, atoms, dtype=np.bool_)
    return Kripke.from_edges(states, edges, [0], labels, [f"a{number}" for number in range(atoms)])


def of_every_size(seed, number):
    rng = np.random.default_rng(seed)
    sizes = [*rng.integers(1, 10, number), *rng.integers(10, 100, number // 8), 31, 32, 33, 64, 65, 511, 512]
    problems = [random_problem("operators", rng, int(rng.integers(1, 40)), int(size)) for size in sizes]
    return batch_of([problems[index] for index in rng.permutation(len(problems))])


def agreeing(batch, threads=1):
    """The CPU's fields, the GPU's, and which problems that decided."""
    expected, _ = decide_batch(batch, "cpu", 1)
    found, on_gpu = decide_batch(batch, "cuda", threads)
    assert np.array_equal(found.fields[:, OUTCOME], expected.fields[:, OUTCOME])
    assert not replay_all(batch, found).any()
    return expected.fields, found.fields, on_gpu


def verdicts_are_those_of_the_cpu():
    for seed in range(4):
        emulator.seed(seed)
        expected, found, on_gpu = agreeing(of_every_size(seed, 300))
        assert {tuple(row) for row in found[on_gpu][:, [OUTCOME, STAGE]]} == {
            (HOLDS, BOUNDS),
            (VIOLATED, BOUNDS),
            (VIOLATED, LASSOS),
        }
        # The CPU's bounds are a little stronger, since it folds `a | !a` and the like.
        assert on_gpu[expected[:, STAGE] == BOUNDS].mean() > 0.95
        assert on_gpu[expected[:, STAGE] == LASSOS].mean() > 0.85


def lanes_are_busy():
    for length, most_instructions in ((500, 7000), (25, 500)):
        rng = np.random.default_rng(length)
        batch = batch_of([random_problem("paper", rng, length) for _ in range(400)])
        with emulator.counting() as counts:
            _, _, on_gpu = agreeing(batch)
        assert on_gpu.mean() > 0.95
        assert counts.busy_lanes >= 0.7, counts
        # Lanes that repeat each other's work would be busy too.
        assert counts.warp_instructions < most_instructions * len(on_gpu), counts
        assert counts.launches <= 3 and counts.downloaded < 8 * len(on_gpu), counts
        assert counts.uploaded < (300 + 2.5 * length) * len(on_gpu), counts


def what_does_not_fit_is_left():
    atoms = [f"a{number}" for number in range(40)]
    complete = Kripke.from_edges(100, np.argwhere(np.ones((100, 100))), [0], np.eye(100, 1) > 0, ["a0"])
    left_and_not = [
        (ring(513), "G F a1"),
        (ring(512), "G F a1"),
        (complete, "X " * 1700 + "a0"),
        (complete, "X " * 1600 + "a0"),
        (ring(40, 40), "G (" + " | ".join(atoms) + ")"),
        (ring(40, 40), "!G (" + " | ".join(atoms[10:]) + ")"),
        (ring(3), "X a1 U (" * 31 + "a0" + ")" * 31),
        (ring(3), "X a1 U (" * 29 + "a0" + ")" * 29),
    ]
    assert agreeing(batch_of(left_and_not))[2].tolist() == [False, True] * 4


def slices_and_threads_change_nothing():
    batch = of_every_size(0, 100)
    _, whole, on_gpu = agreeing(batch)
    with mock.patch.multiple(
        "riata.kernels.batch.cuda", _SLICE_PROBLEMS=30, _SLICE_NODES=700, _MOST_BLOCKS=1
    ):
        _, sliced, also_on_gpu = agreeing(batch, threads=3)
    assert np.array_equal(whole, sliced) and np.array_equal(on_gpu, also_on_gpu)


def the_cpu_takes_over_from_a_full_gpu():
    batch = of_every_size(1, 40)
    most, decided = agreeing(batch)[2].sum(), []
    for allocations in count():
        with emulator.full_after(allocations):
            decided.append(agreeing(batch)[2].sum())
        if decided[-1] == most:
            break
    assert decided == sorted(decided) and decided[0] == 0 and len(set(decided)) > 2


if __name__ == "__main__":
    verdicts_are_those_of_the_cpu()
    lanes_are_busy()
    what_does_not_fit_is_left()
    slices_and_threads_change_nothing()
    the_cpu_takes_over_from_a_full_gpu()
    print("agreed")
