"""The sizes of the network, and its stored parameters as NumPy arrays."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import safetensors.numpy

from riata.kernels.compilation import Array
from riata.kernels.operators import FUTURE_OPS

STATE_WIDTH, STATE_HIDDEN, STATE_CHANNELS = 12, 48, 8
PATH_HIDDEN, PATH_CHANNELS = 24, 4
CONTEXT = 3
"""A state hears the least, the mean and the greatest value of its copies."""
MOST_ROUNDS = 256
READ_OUT_INPUTS, READ_OUT_HIDDEN = 8, 8

Tensors = dict[str, Array]


class Parameters(NamedTuple):
    streams: Tensors
    read_out: Tensors
    """Empty in the weights of earlier releases, whose path stream does not snap either."""


def read(stored: bytes) -> Parameters:
    """Raises `ValueError` for parameters that are not this network's."""
    streams = _stream_shapes("paths", 1, PATH_HIDDEN, PATH_CHANNELS, 0)
    streams |= _stream_shapes("states", STATE_WIDTH, STATE_HIDDEN, STATE_CHANNELS, CONTEXT)
    read_out = _layer_shapes("read_out.mix", READ_OUT_INPUTS, READ_OUT_HIDDEN)
    read_out |= _layer_shapes("read_out.write", READ_OUT_INPUTS + READ_OUT_HIDDEN, 1)
    try:
        tensors = {name: value.astype(np.float32) for name, value in safetensors.numpy.load(stored).items()}
    except (safetensors.SafetensorError, KeyError, TypeError):  # the last two: a type that NumPy lacks
        tensors = {}
    if {name: value.shape for name, value in tensors.items()} not in (streams, streams | read_out):
        raise ValueError("they are not the tensors of this network")
    if not all(np.isfinite(value).all() for value in tensors.values()):
        raise ValueError("some of them are not numbers")
    return Parameters({name: tensors.pop(name) for name in streams}, tensors)


def _stream_shapes(
    name: str, width: int, hidden: int, channels: int, context: int
) -> dict[str, tuple[int, ...]]:
    return {
        f"{name}.label.weight": (2, width),
        f"{name}.operator.weight": (len(FUTURE_OPS), hidden),
        f"{name}.read.weight": (hidden, 2 * width + context),
        f"{name}.receive.weight": (hidden, 2 * channels),
        **_layer_shapes(f"{name}.send", hidden, 3 * channels),
        **_layer_shapes(f"{name}.mix", hidden, hidden),
        **_layer_shapes(f"{name}.write", hidden, width),
    }


def _layer_shapes(name: str, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
