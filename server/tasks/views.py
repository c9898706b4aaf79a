"""How the page shows each kind of model: the module `KIND_view`, imported on first use."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, cast

from riata.errors import LimitReached
from riata.options import Options
from riata.results import Counterexample
from riata.runtime.deadline import clock, in_force

_SHOWN_AS = {"circuit": "smv", "btor2": "smv"}


class View(Protocol):
    """None means that the property has no such thing."""

    def bracketed(self, model: Any, prop: Any) -> str | None: ...

    def picture(
        self, model: Any, trace: Counterexample | None, options: Options, prop: Any = None
    ) -> dict[str, Any]: ...

    def timeline(
        self, model: Any, prop: Any, trace: Counterexample, options: Options
    ) -> dict[str, Any] | None: ...


def view_of(kind: str) -> View:
    with clock.paused():
        return cast(View, import_module(f"riata.server.tasks.{_SHOWN_AS.get(kind, kind)}_view"))


def or_note(make: Callable[[], Any]) -> Any:
    """A limit on an illustration must not cost the verdict."""
    try:
        return make()
    except LimitReached as limit:
        in_force().check()  # If the time for all of them is up, this one is not to blame.
        return {"note": str(limit)}
