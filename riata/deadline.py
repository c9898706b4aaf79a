"""`Deadline`, under the name by which programs give one to the public graph kernels."""

from riata.runtime.deadline import Deadline, clock

__all__ = ["Deadline", "clock"]
