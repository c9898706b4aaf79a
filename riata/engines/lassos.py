"""The evidence of the LTL engines for graphs."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.lassos import tighten
from riata.models.kripke import Path


def lasso(states: Array, loop: int) -> Path:
    """The infinite path with its shortest loop, entered as early as it can be."""
    states = np.array(states, np.int32)
    size, loop = tighten(states, int(loop))
    return Path(states[:size], loop)
