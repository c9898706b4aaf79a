"""Putting the transitions of each state in order."""

from __future__ import annotations

from riata.kernels.compilation import Array, compiled


@compiled(allocates=False)
def sort_rows(indptr: Array, actions: Array, targets: Array) -> int:
    """Sort each row by action and target (Shell's sort), and close the gaps that dropping repeats leaves.

    All three arrays change in place. Returns the number of transitions that remain.
    """
    kept = start = 0
    for state in range(len(indptr) - 1):
        end, gap = indptr[state + 1], 1
        while 9 * gap < end - start:
            gap = 3 * gap + 1
        while gap:
            for edge in range(start + gap, end):
                action, target, place = actions[edge], targets[edge], edge
                while place - gap >= start and (actions[place - gap], targets[place - gap]) > (
                    action,
                    target,
                ):
                    actions[place], targets[place] = actions[place - gap], targets[place - gap]
                    place -= gap
                actions[place], targets[place] = action, target
            gap //= 3
        for edge in range(start, end):
            if edge == start or actions[edge] != actions[kept - 1] or targets[edge] != targets[kept - 1]:
                actions[kept], targets[kept] = actions[edge], targets[edge]
                kept += 1
        indptr[state + 1], start = kept, end
    return kept
