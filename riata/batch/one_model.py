"""Rows that share one Kripke structure, named by its file or given as an object, are checked together."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence

from riata.batch.job import Job
from riata.batch.rows import Problem, Record


def decide_by_model(
    problems: Mapping[int, Problem], lines: Sequence[int], job: Job, cancel: threading.Event | None
) -> dict[int, Record]:
    """Records for those of the problems that are settled here. Problem `i` stands on line `lines[i]`.

    It goes before packing. It looks only at a problem whose model is a `Path` or a `Kripke`.
    """
    return {}
