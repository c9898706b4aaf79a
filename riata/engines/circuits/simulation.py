"""Bit-parallel random simulation. It finds deep counterexamples that are not rare, and proves nothing.

`--device auto` starts on the CPU. It adds a GPU once it has searched for long enough to repay the start.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from riata.circuits.aig import Aig
from riata.circuits.evidence import Stimulus
from riata.engines.circuits.reduction import cone
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import GpuMemoryError
from riata.kernels.aigs.cpu import CpuColumns, recorded
from riata.kernels.aigs.layout import Circuit
from riata.kernels.devices import choose_device, repays_gpu
from riata.options import Options
from riata.runtime.deadline import Deadline, clock

if TYPE_CHECKING:
    from riata.kernels.aigs.cuda import CudaColumns

SEED = 0


def decide(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    if problem.aig.has_reset_functions:
        reduction = cone(problem.aig)
        stimulus, device = _search(reduction.aig, options.device, deadline)
        return Outcome(False, reduction.stimulus(stimulus), device=device)
    stimulus, device = _search(problem.aig, options.device, deadline)
    return Outcome(False, stimulus, device=device)


def _search(aig: Aig, requested: str, deadline: Deadline) -> tuple[Stimulus, str]:
    circuit = Circuit.of(aig.inputs, aig.next, aig.reset, aig.gates, aig.constraints, aig.bad[0])
    first, may_add_gpu, started = choose_device(requested, large=False), requested == "auto", deadline.elapsed
    devices = {first: _on_gpu(circuit) if first == "cuda" else CpuColumns(circuit, SEED)}
    while True:
        for device, columns in devices.items():
            deadline.check()
            if hit := columns.advance(columns.stretch):
                return Stimulus(*recorded(circuit, SEED, hit, deadline)), device
        # One run is faster on the CPU, so that goes on with the deep ones.
        if may_add_gpu and repays_gpu(min(deadline.elapsed - started, deadline.remaining), package="aigs"):
            may_add_gpu = False
            with suppress(GpuMemoryError):
                devices["cuda"] = _on_gpu(circuit)


def _on_gpu(circuit: Circuit) -> CudaColumns:
    with clock.paused():
        from riata.kernels.aigs.cuda import CudaColumns

    return CudaColumns(circuit, SEED)
