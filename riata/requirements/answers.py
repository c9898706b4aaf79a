"""What the questions return. `to_dict` gives the JSON of the commands, batches and the web service."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar

from riata.results import Counterexample, Prediction, Step

SATISFIABLE, UNSATISFIABLE, YES, NO, UNKNOWN = "satisfiable", "unsatisfiable", "yes", "no", "unknown"
Json = Mapping[str, Any]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class SatisfiabilityPrediction:
    learner: str
    probability_satisfiable: float

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Answer(ABC):
    """It is true only if the verdict is a proved `satisfiable` or `yes`."""

    verdict: str
    witness: Counterexample | None = None
    prediction: SatisfiabilityPrediction | Prediction | None = None
    """A learner's guess, beside the verdict `unknown`."""
    engine: str
    stage: str | None = None
    seconds: float = 0.0
    """Until the verdict, without the search for a conflict or an explanation."""
    warnings: Sequence[str] = ()
    reason: str | None = None
    """Why there is no verdict, or why a conflict may not be minimal."""
    timelines: Sequence[Json] | None = None
    """With `explain`: for each `requirement`, its subformulas' truth on the witness, and the causes."""

    @property
    def exact(self) -> bool:
        return self.verdict != UNKNOWN

    def __bool__(self) -> bool:
        return self.verdict in (SATISFIABLE, YES)

    def to_dict(self) -> dict[str, Any]:
        """Equal steps of the witness may be one dictionary."""
        own, optional = self._own_members()
        run = self.witness and {"steps": each_step(self.witness, Step.to_dict), "loop": self.witness.loop}
        optional |= {"stage": self.stage, "reason": self.reason, "timelines": self.timelines}
        return {
            "verdict": self.verdict,
            "exact": self.exact,
            **own,
            "engine": self.engine,
            "seconds": self.seconds,
            "witness": run,
            "prediction": self.prediction and self.prediction.to_dict(),
            "warnings": list(self.warnings),
        } | {name: value for name, value in optional.items() if value is not None}

    def to_json(self) -> str:
        """`json.dumps` of `to_dict`, but quick for a witness of millions of steps."""
        if not self.witness:
            return json.dumps(self.to_dict())
        rest = replace(self, witness=None).to_dict()
        del rest["witness"]
        steps = ", ".join(each_step(self.witness, lambda step: json.dumps(step.to_dict())))
        return f'{json.dumps(rest)[:-1]}, "witness": {{"steps": [{steps}], "loop": {self.witness.loop}}}}}'

    @abstractmethod
    def _own_members(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Those that the JSON always has, and those that it has unless they are None."""


@dataclass(frozen=True, kw_only=True)
class Satisfiability(Answer):
    """Whether requirements can all hold: `satisfiable`, `unsatisfiable` or `unknown`."""

    prediction: SatisfiabilityPrediction | None = None
    requirements: Mapping[str | int, str] = field(default_factory=dict, repr=False)
    """The formulas as written, by name. The JSON leaves them out."""
    conflict: Sequence[str | int] | None = None
    """Requirements that were proved unable to hold together."""
    minimal: bool | None = None
    """Whether the conflict was proved satisfiable without any one of its members."""
    implied: Sequence[Json] | None = None
    """With `explain`: each `requirement` that follows from others, `by` which, and if it is `removable`."""
    impossible_triggers: Sequence[Json] | None = None
    """With `explain`: each `trigger` of a `requirement` that is ruled out, and `by` which."""

    def predicted(self, no_run: Prediction) -> Satisfiability:
        """With a prediction of whether no run meets the requirements."""
        chance = round(1 - no_run.probability_holds, 6)
        return replace(self, prediction=SatisfiabilityPrediction(no_run.learner, chance))

    def _own_members(self) -> tuple[dict[str, Any], dict[str, Any]]:
        own = {"conflict": self.conflict and list(self.conflict), "minimal": self.minimal}
        return own, {"implied": self.implied, "impossible_triggers": self.impossible_triggers}


@dataclass(frozen=True, kw_only=True)
class Comparison(Answer):
    """Whether A implies B, or is equivalent to it: `yes`, `no` or `unknown`."""

    prediction: Prediction | None = None
    """Its `probability_holds` is that of `yes`."""
    satisfied: str | None = None
    """`A` or `B`: the formula that is true on the witness, while the other is false."""

    def predicted(self, no_run: Prediction) -> Comparison:
        """With a prediction of whether no run tells the formulas apart."""
        return replace(self, prediction=no_run)

    def _own_members(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {"satisfied": self.satisfied}, {}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C after the verdict. `answer` has what was proved until then."""

    def __init__(self, answer: Satisfiability | Comparison) -> None:
        super().__init__()
        self.answer = answer


def each_step(witness: Counterexample, convert: Callable[[Step], T]) -> list[T]:
    """Equal steps of a witness are one object, which is converted once."""
    steps = list(witness.steps)
    keys = list(map(id, steps))
    converted = {key: convert(step) for key, step in dict(zip(keys, steps, strict=True)).items()}
    return list(map(converted.__getitem__, keys))
