"""The running count of a batch's outcomes."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from riata.batch.rows import BadRow, Lines, Record


class Summary:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._started = time.monotonic()
        self._earlier = 0

    def count_time_from_here(self) -> None:
        """The rows so far were checked by an earlier run."""
        self._earlier, self._started = self.rows, time.monotonic()

    def add(self, records: Sequence[Record | Lines]) -> None:
        self._counts.update(
            [(each["verdict"], each.get("exact", False)) for each in records if not isinstance(each, Lines)]
        )
        for lines in records:
            if isinstance(lines, Lines):
                self._counts["holds", True] += lines.holds
                self._counts["violated", True] += lines.violated

    @property
    def rows(self) -> int:
        return self._counts.total()

    @property
    def bad_rows(self) -> int:
        return self._counts[BadRow.verdict, False]

    def __str__(self) -> str:
        counts = self._counts
        parts = {
            "hold": counts["holds", True],
            "violated": counts["violated", True],
            "computed": counts["computed", True],
            "only predicted": counts["holds", False] + counts["violated", False],
            "unknown": counts["unknown", False],
            "bad": self.bad_rows,
        }
        outcomes = (
            ", ".join(f"{count:,} {name}" for name, count in parts.items() if count) or "nothing to check"
        )
        checked, seconds = self.rows - self._earlier, time.monotonic() - self._started
        earlier = f"; {self.rows:,} rows in all" if self._earlier else ""
        return f"{checked:,} row{'s' * (checked != 1)} in {seconds:.1f} s{earlier}: {outcomes}"
