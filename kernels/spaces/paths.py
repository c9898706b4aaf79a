"""The transitions along a path of states, found again on the CPU, since a search keeps only parents."""

from __future__ import annotations

import numpy as np

from riata.errors import InternalError
from riata.kernels.compilation import Array
from riata.kernels.spaces.listing import transitions_of
from riata.kernels.spaces.successors import ERROR, Successors


def moves_along(
    successors: Successors,
    keys: Array,
    memory_bytes: int,
    marks: Array | None = None,
    marks_of: Array | None = None,
    more_words: int = 0,
) -> tuple[Array, Array]:
    """The label and the key of a transition from each row of `keys` to the next, which may be all `ERROR`.

    Each has all bits of its `marks`, in its label or in what `marks_of` gives for that. The keys of the
    successors may have `more_words`, which are not compared.
    """
    words, done = keys.shape[1], 0
    labels, found = np.empty(len(keys) - 1, np.int32), np.empty((len(keys) - 1, words + more_words), np.int64)
    for listed in transitions_of(successors, keys[:-1], words + more_words, memory_bytes):
        moves = slice(done, done := done + len(listed.degrees))
        sources = np.repeat(np.arange(moves.start, moves.stop), listed.degrees)
        wanted = keys[sources + 1]
        same = listed.keys[:, :words] == wanted
        fits = np.where(wanted[:, 0] == ERROR, same[:, 0], same.all(axis=1))
        if marks is not None:
            fits &= marks[sources] & ~(listed.labels if marks_of is None else marks_of[listed.labels]) == 0
        edges = np.flatnonzero(fits)
        edges = edges[np.diff(sources[edges], prepend=-1) != 0]
        if len(edges) != len(listed.degrees):
            raise InternalError("a path of the search had a step that is no transition")
        labels[moves], found[moves] = listed.labels[edges], listed.keys[edges]
    return labels, found
