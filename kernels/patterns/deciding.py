"""One structure that is asked about again and again, on the device that suits what its questions cost."""

from __future__ import annotations

import threading
from contextlib import suppress

from riata.errors import GpuMemoryError
from riata.kernels.devices import choose_device, cpu_threads, repays_gpu
from riata.kernels.patterns.cpu import decide_on_cpu
from riata.kernels.patterns.layout import STATES, Answers, Questions, Structure, blank_answers
from riata.options import Options
from riata.runtime.deadline import Deadline, clock

_POSITIONS, _POSITIONS_EACH = 2**17, 1024
"""The room for lassos."""
_MOST_VISITS, _NEARBY_VISITS = 2**24, 2**17
"""Of vertices and edges, for one question. The first takes some tenths of a second."""
_LARGE_STRUCTURE = {"cpu": 2**19, "cuda": 2**22}
"""Past so many edges, only near violations are sought. A single check's bitmaps then suit the cache."""
_VISITS_PER_SECOND = 5 * 10**6
"""Far below the true rate, since a row that is left undecided gets its whole time limit afterwards."""
_DEAR_QUESTION = 2e-4
"""Seconds. Below this, reading and writing rows bounds a batch, and no GPU would speed it up."""
_one_at_a_time = threading.Lock()


class Decider:
    """Several threads may use it at once."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self._uploaded: Structure | None = None
        self._cpu_seconds, self._cpu_questions = 0.0, 0
        self._gpu_seconds, self._gpu_questions = 0.0, 0

    def decide(self, questions: Questions, options: Options, deadline: Deadline) -> tuple[Answers, str]:
        """The answers, whose lassos are not yet replayed, and the device that gave them.

        A question that needs much effort stays undecided. The caller sees to it that a workspace for each of
        the CPU's threads fits the memory limit.
        """
        count = len(questions.spans)
        answers = blank_answers(count, _POSITIONS + _POSITIONS_EACH * count)
        states = len(self.structure.indptr) - 1
        vertices = states * int(questions.automata[questions.spans[:, 0] + STATES].max())
        if self._takes_gpu(options.device):
            with clock.paused():
                from riata.kernels.patterns import cuda

            with _one_at_a_time, suppress(GpuMemoryError):
                self._uploaded = self._uploaded or cuda.upload(self.structure)
                effort, memory = self._effort("cuda", options.timeout), options.memory_bytes
                started = clock.now()
                cuda.decide_on_gpu(self._uploaded, questions, answers, vertices, effort, memory, deadline)
                self._gpu_seconds += clock.now() - started
                self._gpu_questions += count
                return answers, "cuda"
        effort = self._effort("cpu", options.timeout)
        seconds = decide_on_cpu(self.structure, questions, answers, vertices, effort, deadline)
        self._cpu_seconds += seconds
        self._cpu_questions += count
        return answers, "cpu"

    def _effort(self, device: str, timeout: float | None) -> int:
        """The vertices that one question may sweep."""
        states, edges = len(self.structure.indptr) - 1, len(self.structure.indices)
        visits = _MOST_VISITS if edges <= _LARGE_STRUCTURE[device] else _NEARBY_VISITS
        if timeout is not None:
            visits = int(min(visits, timeout * _VISITS_PER_SECOND))
        return visits * states // (states + edges)

    def _takes_gpu(self, device: str) -> bool:
        """Nobody knows how long a stream of rows is, so `auto` expects as much work again as it has seen."""
        if device != "auto":
            return choose_device(device, large=True) == "cuda"
        seconds = self._cpu_seconds / cpu_threads()
        if self._gpu_seconds * self._cpu_questions > seconds * self._gpu_questions:
            return False  # it has proved slower, as it will on a deep structure
        is_dear = self._cpu_seconds > _DEAR_QUESTION * self._cpu_questions
        return is_dear and repays_gpu(seconds, package="patterns")
