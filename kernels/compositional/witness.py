"""A fair lasso through a refinement: a shortest prefix, then shortest detours to each eventuality."""

from __future__ import annotations

from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.refinement import Refinement
from riata.kernels.compositional.workspace import take

_UNREACHED = -1
_ANYWHERE = -1


@subroutine
def _point_towards(graph: Refinement, component: Array, within: int, step: Array, queue: Array) -> None:
    """Set `step[n]` to a successor of `n` that is nearer to a goal. Goals come with `step[n] == n`."""
    size = 0
    for node in range(len(step)):
        if step[node] == node:
            queue[size] = node
            size += 1
    head = 0
    while head < size:
        node = queue[head]
        head += 1
        for edge in range(graph.start[node], graph.start[node + 1]):
            source = graph.predecessors[edge]
            if step[source] == _UNREACHED and within in (_ANYWHERE, component[source]):
                step[source], queue[size] = node, source
                size += 1


@subroutine
def _follow(step: Array, path: Array, size: int) -> int:
    """Extend the path to its goal. Return its size, which is `len(path)` if it ran out of room."""
    while size < len(path) and step[path[size - 1]] != path[size - 1]:
        path[size] = step[path[size - 1]]
        size += 1
    return size


@subroutine
def witness_size(nodes: int) -> int:
    return 2 * nodes + 2


@subroutine
def fair_lasso(graph: Refinement, component: Array, start: int, free: Array) -> tuple[int, int, int]:
    """The model states of a fair lasso from node `start`: their place in `free`, size and loop.

    The size is 0 if they do not fit.
    """
    nodes = len(graph.state)
    step, free = take(free, nodes)
    queue, path = take(free, nodes)
    for node in range(nodes):
        step[node] = node if component[node] >= 0 else _UNREACHED
    _point_towards(graph, component, _ANYWHERE, step, queue)
    path[0] = start
    size = _follow(step, path, 1)
    loop, entry = size - 1, path[size - 1]
    pending = graph.label[entry] & ~1
    while pending and size < len(path):
        for node in range(nodes):
            fulfils = component[node] == component[entry] and pending & ~graph.label[node] != 0
            step[node] = node if fulfils else _UNREACHED
        _point_towards(graph, component, component[entry], step, queue)
        size = _follow(step, path, size)
        pending &= graph.label[path[size - 1]]
    for node in range(nodes):
        step[node] = _UNREACHED
    for edge in range(graph.start[entry], graph.start[entry + 1]):
        if component[graph.predecessors[edge]] == component[entry]:
            step[graph.predecessors[edge]] = graph.predecessors[edge]
    _point_towards(graph, component, component[entry], step, queue)
    size = _follow(step, path, size)
    for position in range(size):
        path[position] = graph.state[path[position]]
    return 2 * nodes, size if size < len(path) else 0, loop
