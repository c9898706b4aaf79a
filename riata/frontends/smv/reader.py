"""From the text of an SMV program to a model, or to the first fault for which NuSMV would reject it."""

from __future__ import annotations

from dataclasses import replace

from riata.errors import InputError, LimitReached
from riata.frontends.smv import limits
from riata.frontends.smv.assignments import Assignments
from riata.frontends.smv.declarations import Declarations
from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.hierarchy import Hierarchy, Instance, written_name
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.model import SmvModel
from riata.frontends.smv.module_parser import parse_modules
from riata.frontends.smv.psl import psl_specification
from riata.frontends.smv.specifications import condition, delay, scope_of, specification
from riata.frontends.smv.syntax import LOGICS, SPECIFICATIONS, Item, Source
from riata.frontends.smv.validation import require_defined, require_jointly_defined
from riata.limits import require_at_most
from riata.models.model import Reading
from riata.models.systems import SystemProperty
from riata.runtime.deadline import in_force
from riata.system.transition_system import System


def read(text: str, reading: Reading) -> SmvModel:
    require_at_most(len(text), limits.CHARACTERS, "characters")
    source = Source(text, reading.source)
    hierarchy, system = Hierarchy(parse_modules(source), source, reading.main or "main"), System()
    elaborator = Elaborator(hierarchy, system)
    assignments = Assignments(elaborator, Declarations(elaborator))
    specifications: list[SystemProperty] = []
    obligations: list[int] = []
    names: set[str] = set()
    for item, scope in hierarchy.items:
        if item.keyword in ("init", "next", ":="):
            assignments.add(item, scope)
        elif item.keyword in LOGICS:
            scope = scope_of(elaborator, item.context, scope)
            logic, name = LOGICS[item.keyword], _name(item, scope, names)
            written, asked = specification(elaborator, item.body, scope, logic, _text(item, scope), name)
            specifications.append(written)
            obligations += asked
        elif item.keyword in SPECIFICATIONS:
            specifications.append(_psl_or_delay(elaborator, item, scope, names))
        else:
            _constrain(elaborator, item, scope)
    assignments.finish()
    require_defined(elaborator, [*system.transition, *system.fairness, *obligations])
    for constraints in (system.initial, system.invariant):
        require_jointly_defined(elaborator, constraints)
    return SmvModel(elaborator, specifications)


def _constrain(elaborator: Elaborator, item: Item, scope: Instance) -> None:
    system, keyword = elaborator.system, item.keyword
    constraints = {"INIT": system.initial, "INVAR": system.invariant, "TRANS": system.transition}
    constraints |= {"FAIRNESS": system.justice, "JUSTICE": system.justice}
    if keyword in constraints:
        constraints[keyword].append(condition(elaborator, item.body, scope, keyword))
    elif keyword == "COMPASSION":
        request, response = (condition(elaborator, side, scope, keyword) for side in item.body.args)
        system.compassion.append((request, response))
    elif keyword == "DEFINE":
        elaborator.value(item.body, scope, "in a DEFINE")


def _name(item: Item, scope: Instance, names: set[str]) -> str | None:
    if item.subject is None:
        return None
    if (name := scope.qualify(written_name(item.subject))) in names:
        raise item.subject.error(f"two specifications are called {name}")
    names.add(name)
    return name


def _text(item: Item, scope: Instance) -> str:
    return text_of(item.body) + (f" IN {scope.path}" if scope.path else "")


def _psl_or_delay(elaborator: Elaborator, item: Item, scope: Instance, names: set[str]) -> SystemProperty:
    """A fault leaves it unchecked, and the file open: tools differ too much on what these two may say."""
    read = psl_specification if item.keyword == "PSLSPEC" else delay
    name = None
    try:
        scope = scope_of(elaborator, item.context, scope)
        name = _name(item, scope, names)
        written, obligations = read(elaborator, item.body, scope, _text(item, scope), name)
        require_defined(elaborator, obligations)
    except (InputError, LimitReached) as fault:
        in_force().check()
        elaborator.reset()
        reason = str(fault)
        if isinstance(fault, InputError):
            reason = f"it has a fault at {replace(fault, source=None)}"
        return SystemProperty(
            text=_text(item, scope), logic=item.keyword, length=0, name=name, why_unchecked=reason
        )
    return written
