"""Turns a request into jobs for the pool, one for each property, so that a runaway costs only its own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from riata import limits
from riata.errors import InputError, LimitReached, RiataError
from riata.registry import LEARNERS
from riata.requirements.answers import UNKNOWN, Comparison, Satisfiability
from riata.results import Result
from riata.runtime.worker import Job
from riata.server.pool import Abandoned, Pool
from riata.server.queries import Batch, Defaults, Identified, Problem, Question, Selection, read
from riata.server.settings import Settings

GRACE_SECONDS = 5.0
"""What a job gets beyond its timeout to predict and explain, before it is killed."""
_BYTES_READ_PER_SECOND = 2**20
_NULL = msgspec.Raw(b"null")
Json = dict[str, Any]


@dataclass
class Session:
    """One admitted request. Its jobs share the longest timeout between them."""

    pool: Pool
    settings: Settings
    abandoned: Callable[[], bool]
    spent: float = 0.0

    def ask(self, task: str, query: Problem) -> Any:
        """Call the function `task`, of a module in `riata.server.tasks`, in a worker."""
        options = query.options(self.settings)
        job = Job(f"riata.server.tasks.{task}", (query, options, self.settings))
        seconds = (options.timeout or 0) + GRACE_SECONDS + len(query.model) / _BYTES_READ_PER_SECOND
        return self.pool.run(job, seconds, self.abandoned)

    def answer(self, question: str, query: Question) -> Json:
        """`sat`, `implies` or `equivalent`. A limit makes it unknown."""
        options = query.options(self.settings)
        job = Job(f"riata.server.tasks.requirements:{question}", (query, options))
        try:
            return dict(self.pool.run(job, (options.timeout or 0) + GRACE_SECONDS, self.abandoned))
        except LimitReached as limit:
            kind = Satisfiability if question == "sat" else Comparison
            return kind(verdict=UNKNOWN, engine=query.engine, reason=str(limit)).to_dict()

    def check(self, query: Selection) -> Json:
        """One result. A limit makes it unknown."""
        if self.abandoned():
            raise Abandoned
        allowed = query.options(self.settings).timeout or 0
        if self.spent >= self.settings.longest_timeout:
            return unanswered(query, f"the request has used its {self.settings.longest_timeout:g} s in all")
        try:
            result, seconds = self.ask("checking:check", query)
        except LimitReached as limit:
            self.spent += allowed
            return unanswered(query, str(limit))
        self.spent += seconds
        return dict(result)

    def check_own_properties(self, query: Selection) -> list[Json]:
        properties = self.ask("checking:own_properties", query)
        limits.require_at_most(len(properties), self.settings.max_batch, "properties", "model")
        return [
            self.check(msgspec.structs.replace(query, index=number)) | asked
            for number, asked in enumerate(properties)
        ]

    def check_batch(self, batch: Batch) -> list[Json]:
        """A result or an error for each problem, in order. Blank lines are skipped, but counted."""
        batch.options(self.settings)
        rows = [(line, row) for line, row in enumerate(batch.problems, 1) if bytes(row).strip()]
        limits.require_at_most(len(rows), self.settings.max_batch, "problems", "request")
        shared = {name: _encoded(getattr(batch, name)) for name in Defaults.__struct_fields__}
        return [self._check_row(row, line, shared) for line, row in rows]

    def _check_row(self, row: msgspec.Raw, line: int, shared: dict[str, msgspec.Raw]) -> Json:
        identity = None
        try:
            own = read(row, dict[str, msgspec.Raw])
            members = shared | {name: value for name, value in own.items() if value != _NULL}
            identity = read(row, Identified).id
            query = read(_encoded(members), Selection)
            if query.formula is None:
                raise InputError("the problem has no formula")
            return {"id": identity} | self.check(query)
        except RiataError as error:
            return {"id": identity, "line": line, "verdict": "error", "error": str(error)}


def unanswered(query: Problem, reason: str) -> Json:
    """The result of a check whose worker gave none."""
    result = Result.unknown(query.engine, reason, formula=query.formula or "", logic=query.logic.upper())
    return replace(result, route="approximate" if query.engine in LEARNERS else "exact").to_dict()


def _encoded(value: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
