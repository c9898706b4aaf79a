"""Strongly connected components, by the methods that suit the machine. Each is named by one member."""

from __future__ import annotations

import numpy as np

from riata.kernels.graphs.cpu import Cpu
from riata.kernels.graphs.giant import settle_giant
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.reductions.passes import reduce_to_components
from riata.kernels.graphs.steps import NONE, OPEN, Graph, Int32s
from riata.kernels.graphs.tarjan import tarjan
from riata.kernels.graphs.trimming import in_degrees, trim

# A GPU pays for every round of trimming, but crosses a deep graph in few rounds of contraction.
_GPU_TRIMMING_ROUNDS = 1024


def components_unless_acyclic(machine: Machine, graph: Graph) -> Int32s | None:
    """The component of each vertex, or None if trimming shows that there is no cycle."""
    awaited = in_degrees(machine, graph)
    if not trim(machine, graph, awaited, NONE if isinstance(machine, Cpu) else _GPU_TRIMMING_ROUNDS):
        return None
    if not isinstance(machine, Cpu):
        return reduce_to_components(machine, graph, awaited)
    members = np.arange(len(awaited), dtype=np.int32)
    np.putmask(members, awaited > 0, OPEN)
    return components_on_cpu(machine, graph, members)


def components_on_cpu(machine: Cpu, graph: Graph, members: Int32s) -> Int32s:
    """Fill in the components that `members` leaves `OPEN`."""
    settle_giant(machine, graph, members)
    return tarjan(graph, machine.deadline, members)
