"""The memory that a process and its children hold, and the error at the limit."""

from __future__ import annotations

from contextlib import suppress

import psutil

from riata.errors import LimitReached


def family(pid: int, with_children: bool) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *(process.children(recursive=True) if with_children else ())]
    except psutil.Error:
        return []


def resident_bytes(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def memory_limit(memory_bytes: float) -> LimitReached:
    return LimitReached(f"the memory limit of {memory_bytes / 2**30:.3g} GiB was reached")
