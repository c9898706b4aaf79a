"""Carries out a schedule. A limit ends one run; a fault in Riata ends them all."""

from __future__ import annotations

import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from functools import partial

from riata.engines.protocol import Outcome
from riata.errors import InternalError, LimitReached
from riata.portfolio.schedules import Advised, Attempt, InTurn, Run, Schedule, SideBySide, TimeSliced
from riata.runtime import cores
from riata.runtime.deadline import Deadline, clock

Method = Callable[[str, Deadline], Outcome]
"""Runs the method with this name on the problem at hand."""
_WATCH_SECONDS = 0.05
_STALL_SECONDS, _STALL_FACTOR = 3.0, 5
"""Work has stalled after so many seconds, plus this multiple of the time at which it last had news."""
_log = logging.getLogger("riata")


class Execution:
    def __init__(self, method: Method) -> None:
        self._method = method
        self.attempts: list[Attempt] = []

    def run(self, schedule: Schedule, deadline: Deadline) -> Outcome:
        """The outcome that decides, or else the undecided one that best says why."""
        if isinstance(schedule, Run):
            return self._attempt(schedule, deadline).outcome
        if isinstance(schedule, InTurn):
            outcome = self._in_turn(schedule, deadline)
        elif isinstance(schedule, TimeSliced):
            outcome = next(filter(None, self.slices(schedule, deadline)))
        elif isinstance(schedule, Advised):
            outcome = self._advised(schedule, deadline)
        else:
            outcome = self._side_by_side(schedule, deadline)
        return _out_of_time(deadline) if outcome.holds is None and deadline.expired else outcome

    def slices(self, schedule: TimeSliced, deadline: Deadline) -> Iterator[Outcome | None]:
        """Yield None after each time slice that decided nothing, and in the end an outcome."""
        runs, seconds = list(schedule.runs), schedule.first_slice
        while True:
            for run in list(runs):
                length = seconds * run.weight if len(runs) > 1 else math.inf
                _, outcome, timed_out = self._attempt(run._replace(seconds=length), deadline)
                if not timed_out:
                    runs.remove(run)
                if outcome.holds is not None or not runs or deadline.expired:
                    yield _out_of_time(deadline) if outcome.holds is None and deadline.expired else outcome
                    return
                yield None
            seconds *= schedule.growth

    def _attempt(self, run: Run, deadline: Deadline) -> Attempt:
        seconds = min(run.seconds, deadline.remaining * run.fraction)
        limit = deadline
        if run.at_least > seconds or run.seconds < math.inf or run.fraction < 1:
            limit = deadline.renewed(max(seconds, run.at_least))
        token = cores.weight.set(cores.weight.get() * run.weight)
        try:
            limit.sleep(run.delay)
            with limit.enforced():
                attempt = Attempt(run.method, self._method(run.method, limit), limit.expired)
        except LimitReached as reached:
            attempt = Attempt(run.method, Outcome(None, reason=str(reached)), limit.expired)
        except MemoryError:
            attempt = Attempt(run.method, Outcome(None, reason="the machine's memory ran out"), False)
        finally:
            cores.weight.reset(token)
        self.attempts.append(attempt)
        return attempt

    def _in_turn(self, schedule: InTurn, deadline: Deadline) -> Outcome:
        undecided = Outcome(None)
        for step in schedule.steps:
            if isinstance(step, Run) and step.when and not step.when(self.attempts):
                continue
            if (outcome := self.run(step, deadline)).holds is not None:
                return outcome
            undecided = outcome if outcome.reason else undecided
        return undecided

    def _advised(self, schedule: Advised, deadline: Deadline) -> Outcome:
        outcome = self._afresh(schedule.fixed, first_slice := deadline.within(schedule.first_slice))
        if outcome.holds is not None or not first_slice.expired or deadline.expired:
            return outcome
        with suppress(LimitReached, MemoryError):
            advised = SideBySide(schedule.adviser(deadline))
            outcome = self._afresh(advised, deadline.within(schedule.seconds))
        if outcome.holds is not None or deadline.expired:
            return outcome
        return self._afresh(schedule.fixed, deadline)

    def _afresh(self, schedule: Schedule, deadline: Deadline) -> Outcome:
        """The conditions of its runs see no earlier attempt, not even a cancelled one that ends late."""
        execution = Execution(self._method)
        outcome = execution.run(schedule, deadline)
        self.attempts += execution.attempts
        return outcome

    def _side_by_side(self, schedule: SideBySide, deadline: Deadline) -> Outcome:
        race, outcomes = _Race(), dict[int, Outcome]()
        limit, patience = deadline.within(math.inf, race.over), deadline.within(schedule.patience)
        news = _News(limit)
        try:
            for place, member in enumerate(schedule.members):
                if isinstance(member, Run) and member.stands_by:
                    race.start(place, partial(self._stand_by, member, news, limit))
                else:
                    race.start(place, partial(self.run, member, limit.observed(news.hear)))
            while len(outcomes) < len(schedule.members) and not deadline.expired:
                answers = [outcome for outcome in outcomes.values() if outcome.holds is not None]
                if answers and (0 in outcomes or patience.expired or not all(map(schedule.waits, answers))):
                    break
                outcomes |= race.finished(_WATCH_SECONDS)
        finally:
            race.end()
        outcomes |= race.finished(0)
        decided = [outcome for _, outcome in sorted(outcomes.items()) if outcome.holds is not None]
        if len({outcome.holds for outcome in decided}) > 1:
            raise InternalError(f"{' and '.join(str(outcome.engine) for outcome in decided)} disagree")
        return decided[0] if decided else outcomes.get(0) or _out_of_time(deadline)

    def _stand_by(self, run: Run, news: _News, deadline: Deadline) -> Outcome:
        while not (self.attempts or news.has_stalled or deadline.expired):
            time.sleep(_WATCH_SECONDS)
        if self.attempts and not (run.when and run.when(self.attempts)):
            return Outcome(None)
        return self.run(run, deadline)


class _News:
    """When the progress that some work reports last changed."""

    def __init__(self, stopwatch: Deadline) -> None:
        self._stopwatch, self._activity, self._changed = stopwatch, "", 0.0

    def hear(self, activity: str) -> None:
        if activity != self._activity:
            self._activity, self._changed = activity, self._stopwatch.elapsed

    @property
    def has_stalled(self) -> bool:
        return self._stopwatch.elapsed > _STALL_SECONDS + _STALL_FACTOR * self._changed


class _Race:
    """A thread for each member. Nobody waits for those that lose, which stop at their next chance."""

    def __init__(self) -> None:
        self.over, self._lock = threading.Event(), threading.Lock()
        self._reports: queue.SimpleQueue[tuple[int, Outcome | BaseException]] = queue.SimpleQueue()

    def start(self, place: int, work: Callable[[], Outcome]) -> None:
        threading.Thread(target=copy_context().run, args=(self._run, place, work), daemon=True).start()

    def finished(self, seconds: float) -> dict[int, Outcome]:
        """The outcomes that have come in, after waiting so long for one. An error is raised here."""
        outcomes: dict[int, Outcome] = {}
        while True:
            try:
                place, report = self._reports.get(timeout=seconds)
            except queue.Empty:
                return outcomes
            if isinstance(report, BaseException):
                raise report
            outcomes[place], seconds = report, 0

    def end(self) -> None:
        with self._lock:
            self.over.set()

    def _run(self, place: int, work: Callable[[], Outcome]) -> None:
        if place:
            clock.detach()  # the first member runs on while the others load their code
        report: Outcome | BaseException
        try:
            report = work()
        except BaseException as error:
            report = error
        with self._lock:
            if not self.over.is_set():
                self._reports.put((place, report))
            elif isinstance(report, BaseException):
                _log.error("an engine failed after another had answered: %s", report)


def _out_of_time(deadline: Deadline) -> Outcome:
    return Outcome(None, reason=str(deadline.limit()))
