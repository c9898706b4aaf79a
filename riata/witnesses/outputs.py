"""The files of `--trace` and `--certificate`. What cannot work is refused before the search."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from riata import files
from riata.errors import InputError, LimitReached
from riata.frontends.btor2.model import Btor2Model
from riata.models.circuits import CircuitModel
from riata.models.model import Model, Property
from riata.models.systems import SystemModel
from riata.options import Options
from riata.portfolio.systems import require_finite
from riata.registry import ENGINE_NAMES, find_engine
from riata.results import Result
from riata.runtime.deadline import Deadline
from riata.system.cone import whole
from riata.witnesses import contents
from riata.witnesses.questions import Questions, title
from riata.witnesses.verification import CERTIFICATES, TRACES

_EXTENSIONS = {"trace": (".vcd", ".csv", *TRACES), "certificate": CERTIFICATES}
_LEAST_SECONDS = 10.0
"""Writing and checking a file gets the time limit anew, or this."""


class Note(NamedTuple):
    text: str
    is_failure: bool = False
    """There was evidence, but it could not be saved."""


class Outputs:
    """Made before the model is read. `prepare` goes before the search, and `save` after it."""

    def __init__(self, paths: dict[str, Path], kept: Sequence[Path], options: Options) -> None:
        """The paths go by `trace` and `certificate`. None may be one of the files that are `kept`."""
        self._paths, self._options = paths, options
        for kind, path in paths.items():
            if path.suffix.lower() not in _EXTENSIONS[kind]:
                raise InputError(f"the extensions of a {kind} are {' '.join(_EXTENSIONS[kind])}", str(path))
            for other in kept:
                if files.is_same_file(path, other) or os.path.realpath(path) == os.path.realpath(other):
                    raise InputError(f"the {kind} would overwrite {other}", str(path))
            files.require_writable(path)
        if "certificate" in paths:
            able = [name for name in ENGINE_NAMES if name == "exact" or find_engine(name, "circuit", "bad")]
            if options.engine not in able:
                raise InputError(
                    f"{options.engine} gives no certificate; the engines that can are exact and ic3"
                )
            if options.stats or options.hint or options.hints != "none":
                raise InputError("hints and statistics are for BDDs, which give no certificate")

    def prepare(self, model: Model, asked: Sequence[Property], is_chosen: bool) -> None:
        """An earlier file is then removed, so that it cannot pass for this check's."""
        self._questions = questions = Questions(model, asked, is_chosen, self._options)
        if "certificate" in self._paths:
            if len(asked) != 1:
                raise InputError(
                    f"a certificate is for one property, not {len(asked):,}; choose it with --property"
                )
            try:
                circuit = questions.safety_circuit(asked[0], self._deadline())
            except LimitReached as limit:
                raise InputError(f"there can be no certificate: {limit}") from None
            if not circuit:
                raise InputError(
                    f"a certificate is for a safety property, and {title(asked[0])[:200]} is not one; "
                    "where a model has fairness or may have dead ends, only an invariant or a bad state is"
                )
            self._certified = circuit.aig
        trace = self._paths.get("trace")
        suffix = trace and trace.suffix.lower()
        if suffix == ".wit" and not isinstance(model, Btor2Model):
            raise InputError("only a BTOR2 model has a .wit trace; write .vcd, .csv or .aiw", str(trace))
        if suffix == ".aiw" and isinstance(model, SystemModel) and not isinstance(model, CircuitModel):
            try:
                require_finite(model.system, whole(model.system))
            except LimitReached as limit:
                raise InputError(
                    f"write .vcd or .csv, as there can be no .aiw: {limit}", str(trace)
                ) from None
        self.remove_earlier()

    def remove_earlier(self) -> None:
        for path in self._paths.values():
            with files.file_errors(path, "write"):
                path.unlink(missing_ok=True)

    def save(self, results: Sequence[Result]) -> list[Note]:
        """Says of each file what it holds, or why it was not written."""
        savers: dict[str, Callable[[Sequence[Result], Path], str]] = {
            "trace": self._save_trace,
            "certificate": self._save_certificate,
        }
        notes = []
        for kind, path in self._paths.items():
            try:
                notes.append(Note(savers[kind](results, path)))
            except LimitReached as limit:
                notes.append(Note(f"no {kind} was written: {limit}", is_failure=True))
        return notes

    def _save_certificate(self, results: Sequence[Result], path: Path) -> str:
        (prop,), (result,) = self._questions.asked, results
        if not result.holds:
            return "no certificate was written: the property was not proved"
        content = contents.certificate(
            self._questions, result, self._certified, path.suffix.lower(), self._deadline
        )
        with files.replacing(path) as scratch:
            scratch.write_bytes(content)
        return f"wrote a certificate for {title(prop)[:200]} to {path}"

    def _save_trace(self, results: Sequence[Result], path: Path) -> str:
        questions, suffix = self._questions, path.suffix.lower()
        found = ((prop, result.counterexample) for prop, result in zip(questions.asked, results, strict=True))
        if not (first := next(((prop, trace) for prop, trace in found if trace), None)):
            return "no trace was written: there is no counterexample"
        prop, trace = first
        with files.replacing(path) as scratch, scratch.open("wb") as file:
            contents.write_trace(questions, prop, trace, suffix, file, self._deadline)
        return f"wrote the counterexample to {title(prop)[:200]} to {path}"

    def _deadline(self) -> Deadline:
        options = self._options
        return Deadline(options.timeout and max(options.timeout, _LEAST_SECONDS), options.progress)
