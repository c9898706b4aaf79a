import threading
import time

import pytest

from riata.engines.protocol import Outcome
from riata.errors import InternalError, LimitReached
from riata.portfolio import execution as executing
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Advised, InTurn, Run, SideBySide, TimeSliced
from riata.runtime.deadline import Deadline


def run(schedule, seconds=60, **methods):
    def stall(deadline):
        deadline.sleep(600)

    def give_up(deadline):
        raise LimitReached("too large")

    methods |= {"stall": stall, "give up": give_up}
    methods |= {
        name: lambda _, name=name: Outcome(name == "prove", engine=name) for name in ("prove", "refute")
    }
    execution = Execution(lambda name, deadline: methods[name](deadline))
    return execution.run(schedule, Deadline(seconds)), [attempt.method for attempt in execution.attempts]


def test_in_turn_goes_on_after_a_limit_and_stops_at_a_verdict():
    skipped = Run("refute", when=lambda attempts: not attempts[-1].timed_out)
    outcome, order = run(InTurn([Run("give up"), Run("stall", 0.01), skipped, Run("prove"), Run("refute")]))
    assert (outcome.holds, order) == (True, ["give up", "stall", "prove"])


def test_time_slices_grow_and_a_method_that_gives_up_drops_out():
    def slow(deadline):
        if deadline.seconds < 0.1:
            deadline.sleep(600)
        return Outcome(True)

    outcome, order = run(
        TimeSliced([Run("stall", weight=0.01), Run("give up"), Run("slow")], 0.02, 10), slow=slow
    )
    assert (outcome.holds, order) == (True, ["stall", "give up", "slow", "stall", "slow"])


def test_the_first_verdict_ends_the_others():
    ended = threading.Event()

    def wait(deadline):
        try:
            deadline.sleep(600)
        finally:
            ended.set()

    assert run(SideBySide([Run("wait"), Run("give up"), Run("refute")]), wait=wait)[0].holds is False
    assert ended.wait(30)


def test_a_run_that_stands_by_starts_on_a_stall_or_when_its_condition_holds(monkeypatch):
    standby = Run("prove", stands_by=True)
    outcome, order = run(SideBySide([Run("give up"), standby]))
    assert (outcome.reason, order) == ("too large", ["give up"])
    assert run(SideBySide([Run("give up"), standby._replace(when=len)]))[0].holds
    monkeypatch.setattr(executing, "_STALL_SECONDS", 0.01)
    assert run(SideBySide([Run("stall"), standby]))[0].holds


def test_the_first_member_is_waited_for():
    def slow(deadline):
        time.sleep(0.2)
        return Outcome(True, engine="slow")

    assert run(SideBySide([Run("slow"), Run("prove")], patience=30), slow=slow)[0].engine == "slow"


@pytest.mark.parametrize("kind", [InTurn, SideBySide, lambda runs: TimeSliced(runs, 0.01, 2)])
def test_without_a_verdict_the_reason_is_given(kind):
    assert run(kind([Run("give up"), Run("give up")]))[0] == Outcome(None, reason="too large")
    assert run(kind([Run("stall"), Run("give up")]), 0.1)[0].reason == "the time limit of 0.1 s was reached"


@pytest.mark.provokes_fault
def test_engines_that_disagree_are_a_fault():
    def late(deadline):
        time.sleep(0.5)
        return Outcome(True, engine="late")

    with pytest.raises(InternalError, match="late and refute disagree"):
        run(SideBySide([Run("late"), Run("refute")], patience=30), late=late)


@pytest.mark.provokes_fault
@pytest.mark.parametrize(
    "kind", [InTurn, lambda runs: SideBySide(runs, 30), lambda runs: TimeSliced(runs, 1, 2)]
)
def test_no_other_engine_covers_for_a_fault(kind):
    def broken(deadline):
        raise InternalError("broken")

    with pytest.raises(InternalError):
        run(kind([Run("broken"), Run("prove")]), broken=broken)


def unasked(deadline):
    raise AssertionError("the adviser was asked")


@pytest.mark.parametrize("method, holds", [("prove", True), ("give up", None)])
def test_no_adviser_is_asked_if_the_first_slice_ends_the_matter(method, holds):
    outcome, order = run(Advised(Run(method), unasked))
    assert (outcome.holds, order) == (holds, [method])


def test_advice_follows_the_first_slice():
    outcome, _ = run(Advised(Run("stall"), lambda _: [Run("stall"), Run("refute")], first_slice=0.01))
    assert outcome.holds is False


def no_advice(deadline):
    raise LimitReached("no circuit")


def no_memory(deadline):
    raise MemoryError


@pytest.mark.parametrize(
    "adviser", [no_advice, no_memory, lambda _: [Run("give up")], lambda _: [Run("stall")]]
)
def test_the_fixed_schedule_returns_if_advice_does_not_help(adviser):
    def slow(deadline):
        deadline.sleep(600 * (deadline.seconds < 1))
        return Outcome(True)

    assert run(Advised(Run("slow"), adviser, first_slice=0.01, seconds=0.01), slow=slow)[0].holds


def test_a_run_of_the_first_slice_that_ends_late_meets_no_condition():
    restarted = threading.Event()

    def late(deadline):
        if deadline.seconds < 1:
            restarted.wait(30)
        else:
            restarted.set()
            time.sleep(0.1)
        return Outcome(None)

    after_limit = Run("refute", when=lambda attempts: any(each.timed_out for each in attempts))
    fixed = SideBySide([InTurn([Run("late"), after_limit, Run("prove")])])
    assert run(Advised(fixed, no_advice, first_slice=0.05), late=late)[0].holds


def test_a_limit_under_advice_is_the_users_own():
    outcome, _ = run(Advised(Run("stall"), lambda _: [Run("stall")], first_slice=0.01), seconds=0.1)
    assert outcome.reason == "the time limit of 0.1 s was reached"
