"""Formulas as text that parses back to the same formula."""

from __future__ import annotations

import re

from riata.logic.formula import UNBOUNDED, Counted, Formula, Node, Op
from riata.logic.syntax import GROUPS_LEFT, KEYWORDS, PAST_SPELLINGS, PRECEDENCE, SPELLINGS, TIGHTEST

_SIGNS = {op: spellings[0] for op, spellings in SPELLINGS.items()} | PAST_SPELLINGS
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
        current = formula.as_written(number)
        if isinstance(current, Counted) and current.quantifier:
            pieces.append(_SIGNS[current.quantifier] + " ")
            loosest_allowed = TIGHTEST
        if current.op is Op.ATOM:
            pieces.append(format_atom(formula.atoms[formula.nodes[number].left]))
        elif len(current.operands) < 2:
            pieces.append(symbol(current) + (" " if current.op > Op.NOT else ""))
            pending += [(operand, TIGHTEST) for operand in current.operands]
        else:
            level, groups_left = int(PRECEDENCE[current.op]), bool(GROUPS_LEFT[current.op])
            if bracketed or level < loosest_allowed:
                pieces.append("(")
                pending.append(")")
            pending += [
                (current.operands[1], level + groups_left),
                f" {symbol(current)} ",
                (current.operands[0], level + (not groups_left)),
            ]
    return "".join(pieces)


def symbol(node: Node | Counted) -> str:
    """How the node's operator or constant is written."""
    if isinstance(node, Counted):
        sign, low, high = _SIGNS[node.op], node.low, node.high
        if low == high or high is None:
            return f"{sign}>={low}" if high is None else f"{sign}[{low}]"
        return f"{sign}[{low}..{high}]" if low else f"{sign}<={high}"
    if node.op in UNBOUNDED:
        return f"{_SIGNS[UNBOUNDED[node.op]]}<={node.bound}"
    return _SIGNS[node.op]


def format_atom(name: str) -> str:
    """The name, in quotes unless it can only be read as an atom."""
    if _PLAIN_ATOM.fullmatch(name) and name not in KEYWORDS:
        return name
    return '"' + re.sub(r'(["“”\\])', r"\\\1", name) + '"'
