"""Recursion on the heap, for expressions that generators nest thousands deep.

A recursive function is written as a generator that yields the calls it wants to make, and is sent
their results: `left = yield self.operand()`.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, TypeVar

T = TypeVar("T")
Call = Generator[Any, Any, T]


def run(call: Call[T]) -> T:
    """The result of a call. An exception ends all the calls at once: they cannot catch it."""
    stack: list[Call[Any]] = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result
