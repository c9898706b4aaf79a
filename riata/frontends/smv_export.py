"""Kripke structures as NuSMV programs: one variable for the state and a DEFINE for each atom."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from riata.models.kripke import Kripke
from riata.models.notices import listing

_RESERVED = re.compile(
    "MODULE|M?DEFINE|CONSTANTS|(I|FROZEN)?VAR|INIT|TRANS|INVAR|(CTL|LTL|PSL|INVAR)?SPEC|COMPUTE|NAME|FAIRNESS"
    "|JUSTICE|COMPASSION|ISA|ASSIGN|CONSTRAINT|(SIMP|CTL|LTL|PSL|COMP)WFF|IN|MIN|MAX|MIRROR|PRED|PREDICATES"
    "|process|array|of|boolean|[Ii]nteger|[Rr]eal|[Ww]ord|word1|bool|toint|(un)?signed|extend|resize|sizeof"
    "|[su]wconst|[AE]([XFG]|B[FG])?|[FOGHXYZUSVT]|BU|case|esac|mod|next|init|union|in|xn?or|self|TRUE|FALSE"
    "|count|abs|max|min|floor|running|READ|WRITE|CONSTARRAY|typeof|main"
)


def smv_text(model: Kripke) -> str:
    """The program. Dead ends get their self-loop, since NuSMV would otherwise drop the paths into them."""
    *identifiers, variable = _identifiers([*model.atoms, "state"])
    lines = ["MODULE main", f"VAR {variable} : 0..{model.states - 1};"]
    if model.names is not None:
        lines += [f"-- {state}: {name!a}" for state, name in enumerate(model.names)]
    lines += ["ASSIGN", f"  init({variable}) := {_set(model.initial)};", f"  next({variable}) := case"]
    for state in range(model.states):
        lines.append(f"    {variable} = {state} : {_set(np.unique(model.total.successors(state)))};")
    lines += ["  esac;", *(["DEFINE"] if model.atoms else [])]
    for column, (atom, identifier) in enumerate(zip(model.atoms, identifiers, strict=True)):
        states = np.flatnonzero(model.labels[:, column])
        truth = f"{variable} in {_set(states)}" if len(states) else "FALSE"
        lines.append(f"  {identifier} := {truth};" + ("" if identifier == atom else f" -- {atom!a}"))
    return "\n".join(lines) + "\n"


def write(model: Kripke, path: Path) -> None:
    path.write_text(smv_text(model), encoding="utf-8")


def losses(model: Kripke) -> Iterator[str]:
    if model.probabilities is not None:
        yield "the probabilities are left out"
    pairs = zip(model.atoms, _identifiers(list(model.atoms)), strict=True)
    if renamed := [f"{atom} is {identifier}" for atom, identifier in pairs if atom != identifier]:
        yield f"labels that SMV does not allow are renamed: {listing(renamed, len(renamed))}"
    if model.names is not None:
        yield "the states are numbered, and their names stand only in comments"


def _set(states: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, states)) + "}"


def _identifiers(names: list[str]) -> list[str]:
    """Each name itself where SMV allows it, and otherwise a fresh identifier like it."""
    chosen: dict[str, None] = {}
    originals = set(names)
    for name in names:
        identifier = re.sub(r"^(?=\d|$)|\W", "_", name, flags=re.ASCII)
        while (
            _RESERVED.fullmatch(identifier)
            or identifier in chosen
            or (identifier != name and identifier in originals)
        ):
            identifier += "_"
        chosen[identifier] = None
    return list(chosen)
