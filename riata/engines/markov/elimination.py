"""State elimination (Daws 2004) in decimal arithmetic, for equations that double precision cannot solve.

A chain that takes `10^k` steps to be absorbed loses about `k` digits to cancellation. So the expected
times are solved for as well, and the precision doubles until it leaves enough digits.
"""

from __future__ import annotations

import decimal
import heapq
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from riata.engines.markov.equations import Equations
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.runtime.deadline import Deadline

Row = defaultdict[int, Decimal]

_FIRST_DIGITS, _SPARE_DIGITS = 76, 30
_TERM_BYTES = 300
_CONSTANT, _TIME = -1, -2  # two more columns: the right side, and a right side of ones


def eliminate(equations: Equations, memory_bytes: int, deadline: Deadline) -> Array:
    digits = _FIRST_DIGITS
    while True:
        deadline.report(f"solving {equations.size:,} ill-conditioned equations with {digits} digits")
        with decimal.localcontext(decimal.Context(digits, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)):
            most_terms = memory_bytes // (_TERM_BYTES + digits // 2)
            _require_room(len(equations.values) + 4 * equations.size, most_terms, deadline)
            rows = _rows(equations, deadline)
            order = list(_triangulate(rows, most_terms, deadline))
            if (
                len(order) == len(rows)
                and max(_substitute(rows, order, _TIME)).adjusted() < digits - _SPARE_DIGITS
            ):
                return np.array(_substitute(rows, order, _CONSTANT), float)
        digits *= 2


def _rows(equations: Equations, deadline: Deadline) -> list[Row]:
    rows = []
    for row in range(equations.size):
        deadline.check()
        terms: Row = defaultdict(Decimal, {_TIME: Decimal(1), _CONSTANT: Decimal(0)})
        span = slice(*equations.starts[row : row + 2])
        for column, value in zip(
            equations.columns[span].tolist(), equations.values[span].tolist(), strict=True
        ):
            if column < equations.size:
                terms[column] += Decimal(value)
            else:
                terms[_CONSTANT] += Decimal(value) * Decimal(equations.known[column - equations.size])
        rows.append(terms)
    return rows


def _triangulate(rows: list[Row], most_terms: int, deadline: Deadline) -> Iterator[int]:
    """Eliminate the cheapest unknown first (Markowitz 1957), and yield each. Stop if a pivot is lost."""
    users: defaultdict[int, set[int]] = defaultdict(set)
    for row, terms in enumerate(rows):
        for column in terms.keys() - {row, _CONSTANT, _TIME}:
            users[column].add(row)
    queue = sorted((len(users[row]) * len(terms), row) for row, terms in enumerate(rows))
    stored = sum(map(len, rows))
    while queue:
        old_cost, pivot = heapq.heappop(queue)
        terms = rows[pivot]
        if (cost := len(users[pivot]) * len(terms)) > old_cost:
            heapq.heappush(queue, (cost, pivot))
            continue
        if (leaving := -terms.pop(pivot)) <= 0:
            return
        for column in terms:
            terms[column] /= leaving
            users[column].discard(pivot)
        for user in users.pop(pivot):
            stored += _insert(rows[user], pivot, terms)
            for column in terms.keys() - {user, _CONSTANT, _TIME}:
                users[column].add(user)
            _require_room(stored, most_terms, deadline)
        yield pivot


def _insert(row: Row, unknown: int, terms: Row) -> int:
    """Put `terms` in the place of the unknown, and return by how many terms the row grew."""
    before, factor = len(row), row.pop(unknown)
    for column, value in terms.items():
        row[column] += factor * value
    return len(row) - before


def _substitute(rows: list[Row], order: list[int], right_side: int) -> list[Decimal]:
    values = [Decimal(0)] * len(rows)
    for row in reversed(order):
        later = (value * values[column] for column, value in rows[row].items() if column >= 0)
        values[row] = sum(later, rows[row][right_side])
    return values


def _require_room(terms: int, most_terms: int, deadline: Deadline) -> None:
    deadline.check()
    if terms > most_terms:
        raise LimitReached(
            "the chain mixes too slowly for double precision, and more digits pass the memory limit"
        )
