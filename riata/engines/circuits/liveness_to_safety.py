"""Liveness as safety (Biere, Artho and Schuppan 2002).

A finite circuit has a fair path just if it has a fair lasso. A monitor remembers the state at a step that a
new input picks. Its bad state is the return to that state, with every justice literal true in between.
"""

from __future__ import annotations

import numpy as np

from riata.circuits.aig import FALSE, Aig
from riata.circuits.builder import Builder
from riata.circuits.evidence import Stimulus


class LoopMonitor:
    def __init__(self, original: Aig, *, guesses_state: bool) -> None:
        """`guesses_state` has the state guessed at the start and compared when picked, in place of being
        copied then. All steps of an unrolling then share one copy of it."""
        builder, state = Builder(original), original.latch_literals.tolist()
        picks, was_in_loop = builder.input(), builder.latch()
        saved = [builder.latch(None if guesses_state else FALSE) for _ in state]
        is_saved_state = builder.all(map(builder.same, state, saved))
        in_loop = builder.next[was_in_loop] = builder.either(was_in_loop, picks)
        constraints = original.constraints.tolist()
        if guesses_state:
            constraints.append(builder.either(picks ^ 1, is_saved_state))
        else:
            starts_loop = builder.both(picks, was_in_loop ^ 1)
            for latch, copy in zip(state, saved, strict=True):
                builder.next[copy] = builder.choose(starts_loop, latch, copy)
        met = []
        for literal in [*original.justice[0].tolist(), *original.fairness.tolist()]:
            met.append(was_met := builder.latch())
            builder.next[was_met] = builder.either(was_met, builder.both(in_loop, literal))
        self.aig = builder.finish(
            bad=[builder.all([was_in_loop, is_saved_state, *met])], constraints=constraints
        )
        self._original = original

    def lasso(self, path: Stimulus) -> Stimulus:
        """The original's fair lasso, given a path to the bad state."""
        return self.stem(path)._replace(loop=int(np.argmax(path.inputs[:, self._original.inputs])))

    def stem(self, path: Stimulus) -> Stimulus:
        """The original's steps that lead to the path's last state."""
        return Stimulus(path.initial[: self._original.latches], path.inputs[:-1, : self._original.inputs])
