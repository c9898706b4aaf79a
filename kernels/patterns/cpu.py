"""Questions on the CPU, a thread for each search.

A batch keeps the cores busy with several chunks, so the calling thread starts alone. If the questions prove
dear, it is joined by as many threads as there are cores without a search.
"""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future

import numpy as np

from riata.kernels.atomics import atomic_add
from riata.kernels.compilation import Array, compiled
from riata.kernels.devices import cpu_threads
from riata.kernels.graphs.steps import wide
from riata.kernels.patterns.layout import Answers, Questions, Structure, Workspaces, workspaces
from riata.kernels.patterns.search import decide
from riata.kernels.patterns.team import Team
from riata.runtime.cores import HelperThreads
from riata.runtime.deadline import Deadline

_searching: set[int] = set()
"""The threads that are at work here, for any caller."""


@compiled(allocates=False)
def _decide_some(
    claimed: Array,
    effort: int,
    structure: Structure,
    questions: Questions,
    answers: Answers,
    spaces: Workspaces,
) -> None:
    """Claim questions until they have had the effort of one between them."""
    spent, team = 0, Team(wide(0), wide(1))
    while spent <= effort:
        number = atomic_add(claimed, 0, 1)
        if number >= len(questions.spans):
            return
        spent += decide(team, number, effort, structure, questions, answers, spaces, wide(0))
        spent += structure.columns.shape[1]


def decide_on_cpu(
    structure: Structure,
    questions: Questions,
    answers: Answers,
    vertices: int,
    effort: int,
    deadline: Deadline,
) -> float:
    """No product has more than `vertices` vertices. Returns the seconds of all threads together."""
    claimed, count, threads = np.zeros(1, np.int64), len(questions.spans), cpu_threads()
    helpers: list[Future[float]] = []

    def search(may_recruit: bool) -> float:
        spaces = workspaces(np.zeros, 1, len(structure.indptr) - 1, vertices)
        started, work = time.thread_time(), Deadline()
        _searching.add(threading.get_ident())
        try:
            while claimed[0] < count:
                deadline.check()
                _decide_some(claimed, effort, structure, questions, answers, spaces)
                if may_recruit:
                    wanted = min(threads - max(len(_searching), 1 + len(helpers)), count - claimed[0])
                    helpers.extend(pool.submit(search, False) for _ in range(wanted))
        finally:
            claimed[0] = count  # whatever ends one thread ends the others
            _searching.discard(threading.get_ident())
        # The first leaves out waiting for a core, and the second compiling.
        return min(time.thread_time() - started, work.elapsed)

    with HelperThreads(threads) as pool:
        return search(True) + sum(helper.result() for helper in helpers)
