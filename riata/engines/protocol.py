"""The two shapes of an engine: on any model, and on a Kripke structure with an LTL formula."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from riata.options import Options
from riata.results import Result
from riata.runtime.deadline import Deadline

if TYPE_CHECKING:
    from riata.kernels.compilation import Array
    from riata.logic.formula import Formula
    from riata.models.kripke import Kripke


class Engine(Protocol):
    """Decides one property of the kinds of model for which `riata.registry` lists it.

    It replays a counterexample before it returns one, and may raise `LimitReached` for `unknown`.
    """

    def __call__(self, model: Any, prop: Any, options: Options, deadline: Deadline, /) -> Result: ...


class Lasso(NamedTuple):
    """The path that runs through `states` and then repeats from position `loop`."""

    states: Array
    loop: int


@dataclass(frozen=True)
class Decision:
    """A complete method's answer: a lasso that refutes the formula, or None for a proof that it holds."""

    lasso: Lasso | None
    engine: str
    device: str = "cpu"
    stage: str | None = None

    @property
    def holds(self) -> bool:
        return self.lasso is None


class LtlMethod(Protocol):
    """Decides a formula with no bounds on a structure with no dead ends, or raises `LimitReached`."""

    def __call__(
        self, model: Kripke, formula: Formula, options: Options, deadline: Deadline, /
    ) -> Decision: ...
