"""Parsing many formulas that differ only in their names and comparisons, as instances of a pattern do.

`G (a -> F x = 1)` is the template `G (_0 -> F _1)` with the leaves `a` and `x = 1`. The usual parser reads
each template once, on a model of Boolean variables, and each leaf once, on the model itself. Whatever does
not come apart so cleanly is parsed as a whole, which also gives every error its message.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple
from weakref import proxy

from riata.errors import InputError
from riata.frontends.smv.formulas import unbracketed
from riata.frontends.smv.model import SmvModel
from riata.frontends.smv.reader import read
from riata.logic.formula import Formula, TermAtom
from riata.models.model import Property, Reading
from riata.models.systems import SystemProperty
from riata.options import Options
from riata.system.propositions import atom_terms
from riata.system.terms import PARTIAL, STATE, subterms

_MOST_LEAVES = 64
_MOST_KEPT = 2**12
_LONGEST = 10_000
_WORDS = r"(?:[AE][XFG]|[A-Z]|xor|xnor|TRUE|FALSE)(?![\w$#.-])"
_REST = r"(?:[\w.]|-(?=\w)|\[\d+\])*+"
_OPERAND = rf"(?:\w{_REST}|\{{[\w\s,]*\}})"
_CHAIN = rf"(?!{_WORDS})[A-Za-z_]{_REST}(?:(?:\s*(?:[<>!]?=|[<>+*])\s*|\s+(?:-|in|mod)\s+){_OPERAND})*"
"""Its operators all bind more tightly than those of `_TEMPLATE`, but for `!`."""
_LEAF = re.compile(rf"(\({_CHAIN}\)|(?<![\w.]){_CHAIN})", re.ASCII)
_NEGATED_CHAIN = re.compile(
    rf"!\s*(?!{_WORDS})[A-Za-z_]{_REST}\s*(?:[=>+*]|!=|<(?!->)|-\s|in\b|mod\b)", re.ASCII
)
_TEMPLATE = re.compile(rf"(?:[ ()!&|\[\],:\d]|\.\.|<->|(?<=[ )])->|(?<!\w)(?:{_WORDS}|_\d+))*+", re.ASCII)
_JOINED = re.compile(r"(?<=[A-Za-z])(?=_)")
"""As in `G(a)`, once the leaf has taken its brackets."""
_PLACEHOLDER = re.compile(r"_(\d+)")


class _Template(NamedTuple):
    parsed: SystemProperty
    connectives: list[tuple[str, list[int]]]
    """The terms above the leaves, which are numbered after them."""
    atoms: list[tuple[str, int]]
    triggers: list[tuple[str, int]]
    """Like the atoms: a text with fields for the leaves, and the number of a leaf or connective."""


class Templates:
    """For one model and one logic."""

    def __init__(self, model: SmvModel) -> None:
        self._model: SmvModel = proxy(model)
        self._forget()

    def parse(self, text: str, options: Options) -> Property:
        """As the model's `parse_property`."""
        if len(self._templates) + len(self._leaves) > _MOST_KEPT:
            self._forget()
        written, leaves = _taken_apart(text) if len(text) <= _LONGEST else ("", [])
        if written not in self._templates:
            self._templates[written] = _template(self._placeholders, written, len(leaves), options)
        template = self._templates[written]
        instance = template and self._instance(template, text, leaves, options)
        return instance or self._model.parse_property(text, options)

    def _forget(self) -> None:
        self._templates: dict[str, _Template | None] = {}
        self._leaves: dict[str, int | None] = {}
        variables = "".join(f"_{number} : boolean; " for number in range(_MOST_LEAVES))
        # A word that the model uses as a name is no operator.
        taken = "".join(f"VAR {word} : 0..1; " for word in self._model.taken_words())
        self._placeholders = read(f"MODULE main VAR {variables}{taken}", Reading())

    def _instance(
        self, template: _Template, text: str, leaves: list[str], options: Options
    ) -> SystemProperty | None:
        terms, made = self._model.system.terms, list[int]()
        for leaf in leaves:
            if leaf not in self._leaves:
                self._leaves[leaf] = self._term(leaf, options)
            if (term := self._leaves[leaf]) is None or term in made:  # as in `b & (b)`
                return None
            made.append(term)
        with self._model._lock:
            for op, operands in template.connectives:
                made.append(terms.add(op, [made[operand] for operand in operands]))
        parsed = template.parsed
        assert parsed.formula is not None
        atoms = tuple(
            TermAtom(unbracketed(atom.format(*leaves)), made[number]) for atom, number in template.atoms
        )
        triggers = tuple(
            (guard.format(*leaves), made[n]) for guard, n in template.triggers if terms[made[n]].uses == STATE
        )
        return replace(parsed, text=text, formula=Formula(parsed.formula.array, atoms), triggers=triggers)

    def _term(self, leaf: str, options: Options) -> int | None:
        try:
            parsed = self._model.parse_property(leaf, options)
        except InputError:
            return None
        terms = atom_terms(parsed.formula) if parsed.formula and parsed.length == 1 else []
        return terms[0] if terms and not self._model.system.terms[terms[0]].uses & PARTIAL else None


def _taken_apart(text: str) -> tuple[str, list[str]]:
    """The template and the distinct leaves. The template is empty where `!` would not span a leaf."""
    if _NEGATED_CHAIN.search(text) or re.search(r"\)\d", text):  # a digit would join the placeholder
        return "", []
    pieces = _LEAF.split(text)
    names = {leaf: f"_{number}" for number, leaf in enumerate(dict.fromkeys(pieces[1::2]))}
    pieces[1::2] = map(names.__getitem__, pieces[1::2])
    return _JOINED.sub(" ", "".join(pieces)), list(names)


def _template(model: SmvModel, written: str, leaves: int, options: Options) -> _Template | None:
    if not 0 < leaves <= _MOST_LEAVES or not _TEMPLATE.fullmatch(written):
        return None
    try:
        parsed = model.parse_property(written, Options(logic=options.logic))
    except InputError:
        return None
    assert isinstance(parsed, SystemProperty) and parsed.formula is not None
    atoms, terms = (
        list(zip(parsed.formula.atoms, atom_terms(parsed.formula), strict=True)),
        model.system.terms,
    )
    numbers, connectives = dict[int, int](), list[tuple[str, list[int]]]()
    for number in subterms(terms, [term for _, term in (*atoms, *parsed.triggers)]):
        if (term := terms[number]).op == "var" and term.value < leaves:
            numbers[number] = term.value
        elif term.args and term.type.kind == "boolean" and term.value is None:
            numbers[number] = leaves + len(connectives)
            connectives.append((term.op, [numbers[operand] for operand in term.args]))
        else:
            return None
    atoms, triggers = (
        [(_PLACEHOLDER.sub(r"{\1}", text), numbers[term]) for text, term in named]
        for named in (atoms, parsed.triggers)
    )
    return _Template(parsed, connectives, atoms, triggers)
