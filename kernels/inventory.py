"""Every CUDA kernel that can be named without a problem to solve, for `riata warm` and the tests."""

from __future__ import annotations

import pkgutil
from importlib import import_module

from riata import kernels
from riata.kernels import gpu
from riata.kernels.graphs.cuda import step_kernel, traversal_kernels
from riata.kernels.graphs.frontier import Traversal
from riata.kernels.graphs.steps import STEPS


def cuda_kernels() -> list[gpu.Kernel]:
    """Those that modules declare, those of all steps and traversals, and any others made so far."""
    for package in pkgutil.iter_modules(kernels.__path__, f"{kernels.__name__}."):
        folders = import_module(package.name).__path__ if package.ispkg else []
        for module in pkgutil.walk_packages(folders, f"{package.name}."):
            for value in vars(import_module(module.name)).values():
                if isinstance(value, Traversal):
                    traversal_kernels(value)
    for step in STEPS:
        step_kernel(step)
    return [kernel for kernel in gpu.KERNELS if kernel.function.__module__.startswith(kernels.__name__)]
