"""Importing code on first use, which does not count against a time limit."""

from __future__ import annotations

import functools
from importlib import import_module
from typing import Any

from riata.runtime.deadline import clock


def resolve(name: str) -> Any:
    """What `module:attribute` names."""
    module, _, attribute = name.partition(":")
    return getattr(_imported(module), attribute)


@functools.cache
def _imported(module: str) -> Any:
    with clock.paused():
        return import_module(module)
