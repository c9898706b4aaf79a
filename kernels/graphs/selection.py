"""Choosing the `Machine` for a piece of work."""

from __future__ import annotations

from riata.errors import InputError
from riata.kernels.devices import choose_device
from riata.kernels.graphs.cpu import Cpu
from riata.kernels.graphs.interpreter import MOST_EDGES, Interpreter
from riata.kernels.graphs.machine import Machine
from riata.options import CHOICES
from riata.runtime.deadline import Deadline, clock

GPU_EDGES = 50_000_000
"""From this size `auto` takes a GPU. Each process first has to start CUDA and compile the kernels."""


def select_machine(device: str, edges: int, deadline: Deadline) -> Machine:
    if device not in CHOICES["device"]:
        raise InputError(f"device {device!r} is not one of {', '.join(CHOICES['device'])}")
    if choose_device(device, large=edges >= GPU_EDGES) == "cpu":
        return Interpreter(deadline) if 0 < edges <= MOST_EDGES else Cpu(deadline)
    with clock.paused():
        from riata.kernels.graphs.cuda import Gpu

    return Gpu(deadline)
