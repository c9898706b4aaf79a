"""Gives `bmc` a turn beside a `bdd` search that has stalled, as a portfolio does. The first answer wins."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from riata.engines.symbolic import bdd, bounded
from riata.engines.symbolic.findings import Finding
from riata.errors import LimitReached
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification
from riata.options import Options
from riata.runtime.deadline import Deadline

_PATIENCE_SECONDS = 5.0
_TURN_SECONDS = 60.0
_defeats: WeakKeyDictionary[Remote, int] = WeakKeyDictionary()
"""A defeat costs the BDDs that the model's other properties would share, so each buys more patience."""


class _Overtaken(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def find(
    remote: Remote, asked: Specification, hints: list[int], options: Options, deadline: Deadline
) -> tuple[str, Finding]:
    """The engine that answered first, and its answer."""
    defeats = _defeats.get(remote, 0)
    patience = Deadline(min(_PATIENCE_SECONDS * (1 + defeats), deadline.remaining / 2))

    def take_turn(needs_attention: Callable[[], bool]) -> None:
        def give_way(_: object) -> None:
            if needs_attention():
                raise LimitReached("the BDD search has ended")

        if not patience.expired:
            return
        remote.meanwhile = None
        rival = Remote(remote.terms, remote.system)
        rival.meanwhile = give_way
        with suppress(LimitReached):
            finding = bounded.find(rival, asked, "bmc", options, deadline.within(_TURN_SECONDS))
            if finding.holds is not None and not needs_attention():
                raise _Overtaken(finding)

    remote.meanwhile = take_turn
    try:
        return "bdd", bdd.find(remote, asked, hints, options, deadline)
    except _Overtaken as overtaken:
        _defeats[remote] = defeats + 1
        return "bmc", overtaken.finding
    finally:
        remote.meanwhile = None
