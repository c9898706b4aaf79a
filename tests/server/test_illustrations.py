"""Whatever becomes of an illustration, the verdict stays."""

import json
from contextvars import copy_context
from types import SimpleNamespace

import pytest

from riata.errors import InternalError, LimitReached
from riata.runtime import worker
from riata.runtime.loading import resolve
from riata.server.queries import Selection, read
from riata.server.service import Session
from riata.server.settings import Settings
from riata.server.tasks import explaining, smv_view

COUNTER = "MODULE main IVAR go : boolean; VAR n : 0..2; ASSIGN init(n) := 0; next(n) := go ? 2 : n;"


def run_here(job, seconds, abandoned, charge, keep):
    worker._send.set(lambda _, part: keep(part))
    return resolve(job.task)(*job.arguments)


def explained(formula):
    query = {"model": {"format": "smv", "text": COUNTER}, "formula": formula, "explain": True}
    session = Session(SimpleNamespace(run=run_here), Settings(), lambda: False)
    return copy_context().run(session.explain, read(json.dumps(query).encode(), Selection))


def failing(kind):
    def fail(*_):
        raise kind("it broke")

    return fail


def test_all_illustrations_share_what_the_check_leaves(monkeypatch):
    monkeypatch.setattr(explaining, "GRACE_SECONDS", -Settings.timeout)
    refuted, proved = explained("G n = 0"), explained("G (n = 1 -> X n = 0)")
    assert (refuted["result"]["verdict"], refuted["cut_short"]) == ("violated", True)
    assert refuted["signals"]["inputs"] == ["go"] and "picture" not in refuted
    assert (proved["result"]["verdict"], proved["vacuity_unfinished"]) == ("holds", True)


def test_a_limit_of_its_own_costs_one_illustration(monkeypatch):
    monkeypatch.setattr(smv_view, "timeline", failing(LimitReached))
    answer = explained("G n = 0")
    assert answer["timeline"] == {"note": "it broke"} and answer["picture"]["run"]


@pytest.mark.provokes_fault
def test_a_fault_stands_beside_the_verdict_unless_it_is_in_the_check(monkeypatch):
    monkeypatch.setattr(smv_view, "picture", failing(InternalError))
    answer = explained("G n = 0")
    assert (answer["result"]["verdict"], "rows" in answer["timeline"]) == ("violated", True)
    assert "it broke; this is a fault in Riata" in answer["fault"]["error"]
    monkeypatch.setattr(explaining, "routed_result", failing(InternalError))
    with pytest.raises(InternalError):
        explained("G n = 0")
