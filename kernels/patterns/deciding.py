"""One structure that is asked about again and again, on the device that suits what its questions cost."""

from __future__ import annotations

import threading
from contextlib import suppress

from riata.errors import GpuMemoryError
from riata.kernels.devices import choose_device, cpu_threads, repays_gpu
from riata.kernels.patterns.cpu import decide_on_cpu
from riata.kernels.patterns.layout import STATES, Answers, Questions, Structure, blank_answers
from riata.runtime.deadline import Deadline, clock

_POSITIONS, _POSITIONS_EACH = 2**17, 1024
"""The room for lassos."""
_DEAR_QUESTION = 2e-4
"""Seconds. Below this, reading and writing rows bounds a batch, and no GPU would speed it up."""
_one_at_a_time = threading.Lock()


class Decider:
    """Several threads may use it at once."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self._uploaded: Structure | None = None
        self._cpu_seconds, self._cpu_questions = 0.0, 0

    def decide(
        self, questions: Questions, device: str, effort: int, memory: int, deadline: Deadline
    ) -> tuple[Answers, str]:
        """The answers, whose lassos are not yet replayed, and the device that gave them.

        A question stays undecided if it takes sweeping over `effort` vertices. `memory` bounds what a GPU's
        teams take together; the caller sees to it that one workspace fits.
        """
        count = len(questions.spans)
        answers = blank_answers(count, _POSITIONS + _POSITIONS_EACH * count)
        states = len(self.structure.indptr) - 1
        vertices = states * int(questions.automata[questions.spans[:, 0] + STATES].max())
        if self._takes_gpu(device):
            with clock.paused():
                from riata.kernels.patterns import cuda

            with _one_at_a_time, suppress(GpuMemoryError):
                self._uploaded = self._uploaded or cuda.upload(self.structure)
                cuda.decide_on_gpu(self._uploaded, questions, answers, vertices, effort, memory, deadline)
                return answers, "cuda"
        seconds = decide_on_cpu(self.structure, questions, answers, vertices, effort, deadline)
        self._cpu_seconds += seconds
        self._cpu_questions += count
        return answers, "cpu"

    def _takes_gpu(self, device: str) -> bool:
        """Nobody knows how long a stream of rows is, so `auto` expects as much work again as it has seen."""
        if device != "auto":
            return choose_device(device, large=True) == "cuda"
        is_dear = self._cpu_seconds > _DEAR_QUESTION * self._cpu_questions
        return is_dear and repays_gpu(self._cpu_seconds / cpu_threads())
