"""The portfolio for networks of processes. Deadlock, safety and progress have one engine each."""

from __future__ import annotations

from dataclasses import replace

from riata.engines.protocol import GraphProblem, NetworkProblem, Outcome
from riata.errors import InputError
from riata.options import Options
from riata.registry import LEARNERS, find_engine, form_of
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve


def solve(problem: NetworkProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    if name in LEARNERS:
        on_graph = GraphProblem(*problem.model.ltl_problem(problem.prop, options, deadline))
        return resolve("riata.portfolio.graphs:solve")(on_graph, name, options, deadline)
    if (engine := find_engine("explicit", "network", problem.logic)) is None:
        return resolve("riata.portfolio.assertions:solve")(problem, name, options, deadline)
    if name != "exact" and form_of(name) != "graph":
        raise InputError(
            f"{name} does not check {problem.logic} on this kind of model; "
            "use exact, explicit, compositional",
            option="engine",
        )
    return replace(resolve(engine.function)(problem, options, deadline), engine=engine.name)
