"""Formulas as text that parses back to the same formula."""

from __future__ import annotations

import re

from riata.logic.formula import UNBOUNDED, Formula, Node, Op
from riata.logic.syntax import GROUPS_LEFT, PRECEDENCE, SPELLINGS, TIGHTEST

_KEYWORDS = {spelling for spellings in SPELLINGS.values() for spelling in spellings}
_SIGNS = {op: spellings[0] for op, spellings in SPELLINGS.items()}
# Only SMV's grammar reads these.
_SIGNS |= {Op.YESTERDAY: "Y", Op.WEAK_YESTERDAY: "Z", Op.ONCE: "O", Op.HISTORICALLY: "H"}
_SIGNS |= {Op.SINCE: "S", Op.TRIGGERED: "T"}
_PLAIN_ATOM = re.compile(r"(?![FGXAE])\w[\w.]*", re.ASCII)


def format_formula(formula: Formula, node: int | None = None, *, bracketed: bool = False) -> str:
    """The text of the formula, or of one node. `bracketed` puts brackets round every binary operator."""
    pieces: list[str] = []
    pending: list[str | tuple[int, int]] = [(formula.root if node is None else node, 0)]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
            continue
        number, loosest_allowed = item
        current = formula.nodes[number]
        if current.op is Op.ATOM:
            pieces.append(format_atom(formula.atoms[current.left]))
        elif len(current.operands) < 2:
            pieces.append(symbol(current) + (" " if current.op > Op.NOT else ""))
            pending += [(operand, TIGHTEST) for operand in current.operands]
        else:
            level, groups_left = int(PRECEDENCE[current.op]), bool(GROUPS_LEFT[current.op])
            if bracketed or level < loosest_allowed:
                pieces.append("(")
                pending.append(")")
            pending += [
                (current.right, level + groups_left),
                f" {symbol(current)} ",
                (current.left, level + (not groups_left)),
            ]
    return "".join(pieces)


def symbol(node: Node) -> str:
    """How the node's operator or constant is written."""
    if node.op in UNBOUNDED:
        return f"{_SIGNS[UNBOUNDED[node.op]]}<={node.bound}"
    return _SIGNS[node.op]


def format_atom(name: str) -> str:
    """The name, in quotes unless it can only be read as an atom."""
    if _PLAIN_ATOM.fullmatch(name) and name not in _KEYWORDS:
        return name
    return '"' + re.sub(r'(["“”\\])', r"\\\1", name) + '"'
