"""What the lanes of a warp do together. `lanes` is a mask of those that take part, all of which must call.

Numba's simulator has no warp instructions, so there a warp has one lane.
"""

from __future__ import annotations

from typing import Any

from numpy import uint32

from riata.kernels.compilation import subroutine
from riata.kernels.gpu import SIMULATED, cuda

LANES = 1 if SIMULATED else 32
ALL_LANES = 2**LANES - 1


@subroutine
def ballot(lanes: int, vote: Any) -> Any:
    """The mask of those lanes whose vote is true."""
    return uint32(vote if SIMULATED else cuda.ballot_sync(lanes, vote))


@subroutine
def sync_warp(lanes: int) -> None:
    """Wait for the other lanes, and see what they have written."""
    if not SIMULATED:
        cuda.syncwarp(lanes)
