"""Reads an FSP file, and unfolds the processes that its target uses. Nothing is composed yet."""

from __future__ import annotations

from riata.errors import InputError
from riata.frontends.fsp import syntax
from riata.frontends.fsp.declarations import Declarations, refusing_depth
from riata.frontends.fsp.elaboration import Definition, Elaborator
from riata.frontends.fsp.model import FspModel
from riata.frontends.fsp.parser import has_open_comment, parse
from riata.frontends.fsp.properties import declared_fluents
from riata.models.model import Reading
from riata.models.notices import listing, nearest


def read(text: str, reading: Reading) -> FspModel:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    source = syntax.Source(text, reading.source)
    with refusing_depth(syntax.Word("", 0, source)):
        return _read(source, reading)


def _read(source: syntax.Source, reading: Reading) -> FspModel:
    declarations = Declarations(parse(source, "specification"))
    definition, call = _target(declarations, reading.target)
    fluents = declared_fluents(declarations)
    elaborator = Elaborator(declarations, fluents)
    composite = elaborator.target(definition, call)
    empty = declarations.evaluator.empty_labels.values()
    notices = [f"a range or set on line {place.line} is empty" for place in list(empty)[:1]]
    if has_open_comment(source.text):
        notices.append("the last /* comment is never closed, so it hides the rest of the file")
    target = reading.target or call.name.text
    return FspModel(declarations, fluents, target, composite, list(elaborator.undefined), notices)


def _target(declarations: Declarations, wanted: str | None) -> tuple[Definition, syntax.Call]:
    """The process that is asked for, or else the last composite, or else the last process."""
    definitions: list[Definition] = [*declarations.all(syntax.Monitor), *declarations.all(syntax.Process)]
    definitions += declarations.all(syntax.Composite)
    if not definitions:
        raise InputError("the model defines no process")
    if wanted is None:
        return definitions[-1], syntax.Call(definitions[-1].name, [])
    by_name = {definition.name.text: definition for definition in definitions}
    name = wanted.partition("(")[0].strip()
    if name not in by_name:
        similar = nearest(name, list(by_name), cutoff=0.6)
        hint = f"did you mean {similar}?" if similar else f"the model has {listing(by_name, len(by_name))}"
        raise InputError(f"the target {name!r} is no process; {hint}", option="target")
    return by_name[name], parse(syntax.Source(wanted, "target"), "call")
