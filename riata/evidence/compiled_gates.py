"""The simulator of `gates`, compiled. It stands apart so that short runs need no Numba."""

from riata.evidence import gates
from riata.kernels.compilation import compiled

run_steps = compiled(gates.run_steps)
