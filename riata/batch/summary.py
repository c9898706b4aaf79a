"""The running count of a batch's outcomes."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from riata.batch.rows import BadRow, Lines, Record

_OTHER_VERDICTS = ("computed", "satisfiable", "unsatisfiable", "yes", "no")
_PREDICTED = ("predicted", False)


class Summary:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._started = time.monotonic()
        self._earlier = self._further_parts = 0

    def count_time_from_here(self) -> None:
        """The rows so far were checked by an earlier run."""
        self._earlier, self._started = self.rows, time.monotonic()

    def add(self, records: Sequence[Record | Lines]) -> None:
        self._counts.update([_kind(each) for each in records if not isinstance(each, Lines)])
        for each in records:
            if isinstance(each, Lines):
                self._counts["holds", True] += each.holds
                self._counts["violated", True] += each.violated
            else:
                self._further_parts += each.get("part", 1) > 1

    @property
    def results(self) -> int:
        return self._counts.total()

    @property
    def rows(self) -> int:
        return self.results - self._further_parts

    @property
    def bad_rows(self) -> int:
        return self._counts[BadRow.verdict, False]

    def __str__(self) -> str:
        counts = self._counts
        parts = {
            "hold": counts["holds", True],
            "violated": counts["violated", True],
            **{verdict: counts[verdict, True] for verdict in _OTHER_VERDICTS},
            "only predicted": counts[_PREDICTED],
            "unknown": counts["unknown", False],
            "bad": self.bad_rows,
        }
        outcomes = (
            ", ".join(f"{count:,} {name}" for name, count in parts.items() if count) or "nothing to check"
        )
        checked, seconds = self.rows - self._earlier, time.monotonic() - self._started
        earlier = f"; {self.rows:,} rows in all" if self._earlier else ""
        earlier += f", with {self.results:,} results" if self._further_parts else ""
        return f"{checked:,} row{'s' * (checked != 1)} in {seconds:.1f} s{earlier}: {outcomes}"


def _kind(record: Record) -> tuple[str, bool]:
    """The answer to a question about requirements stays `unknown` beside its prediction."""
    verdict, is_exact = record["verdict"], record.get("exact", False)
    is_guess = not is_exact and (verdict in ("holds", "violated") or record.get("prediction"))
    return _PREDICTED if is_guess else (verdict, is_exact)
