"""From a problem to an `Observation`: its view as a circuit, the probes, and the joined graph."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TypeVar

from riata.circuits.aig import Aig, literals
from riata.learners.observations import Observation
from riata.learners.probes import PROBING, probe
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.candidates import candidates as candidates_for
from riata.portfolio.problem_as_circuit import CircuitView, view_of
from riata.runtime.deadline import Deadline, clock, in_force
from riata.runtime.loading import resolve
from riata.runtime.pool import run_job
from riata.runtime.worker import Job

T = TypeVar("T")
_WORKER = "ic3 on circuits"
"""That kind has loaded most of the probes' kernels already."""
_JOINED_GRAPH = "riata.learners.joined_graph:joined_graph"


def observe(
    model: Model, prop: Property, options: Options, deadline: Deadline, *, with_graph: bool = True
) -> Observation:
    """The probes run in a worker. Raises `LimitReached` if there is no circuit, or no time or memory."""
    view, seconds = _timed(lambda: view_of(model, prop, options, deadline))
    job = Job(f"{__name__}:observation_of", (view, candidates_for(model, prop), with_graph), (PROBING,))
    found: Observation = run_job(_WORKER, view.aig, None, lambda _: job, options.memory_bytes, deadline)
    return replace(found, seconds=found.seconds + seconds)


def observation_of(view: CircuitView, candidates: tuple[str, ...], with_graph: bool) -> Observation:
    """In this process, within the deadline in force."""
    _load_kernels()
    join = resolve(_JOINED_GRAPH) if with_graph else lambda *_: None
    probed, probing_seconds = _timed(lambda: probe(view, in_force()))
    graph, joining_seconds = _timed(lambda: join(view, probed))
    return Observation(
        probed.features,
        graph,
        view.source,
        is_liveness=bool(view.aig.justice),
        has_bug=view.is_faithful and probed.has_bug,
        settled=probed.settled if view.is_faithful else None,
        candidates=candidates,
        seconds=probing_seconds + joining_seconds,
    )


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    """The processor's clock leaves out other processes, and the work clock leaves out the loading of code."""
    processor, working = time.thread_time(), clock.now()
    return work(), min(time.thread_time() - processor, clock.now() - working)


@cache
def _load_kernels() -> None:
    """Two latches that are equal because one gate implies another take every path through the probes."""
    gates = literals([2, 4, 10, 2, 6, 8]).reshape(3, 2)
    aig = Aig(2, literals([10, 12]), literals([0, 0]), gates)
    with clock.paused():
        probe(CircuitView(aig.with_justice(literals([14])), "circuit"), Deadline())
