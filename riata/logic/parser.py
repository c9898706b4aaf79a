"""From text to a `Formula`, or to a message that points at the fault and suggests the cure."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from riata import limits
from riata.errors import InputError
from riata.kernels.compilation import Array
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, LEFT, OPERATOR
from riata.logic.extensions import Extensions, extended, extensions_of
from riata.logic.formula import QUANTIFIERS, TEMPORAL, Formula, Op
from riata.logic.grammar import parse_into
from riata.logic.lexer import END, KIND, START
from riata.logic.syntax import QUOTE, SOURCE, SPELLINGS, Fault, code_points
from riata.logic.vocabulary import Vocabulary, from_black, vocabulary_of

_STATE_OPERATORS = (Op.FALSE, Op.TRUE, Op.ATOM, Op.NOT, Op.AND, Op.OR, Op.XOR, Op.IMPLIES, Op.IFF)
_ENGLISH = {"and": "&", "or": "|", "not": "!", "implies": "->", "until": "U", "always": "G"}
_ENGLISH |= {"eventually": "F", "next": "X"}
_MAY_BE_SPLIT = re.compile(r"[A-Z][^\s(]")
_STARTS_LIKE_OPERATORS = re.compile(r"\b[AEFGX]+([\w.]{2,})")


def parse(text: str, labels: Iterable[str] = (), logic: str = "ltl") -> Formula:
    """Parse LTL, CTL or an invariant. A word among the model's `labels` is never split into operators."""
    return _parse(text, labels, logic)[0]


def parse_without_model(
    text: str, whole_words: bool = False, vocabulary: Vocabulary | None = None
) -> Formula:
    """Parse LTL that has no labels to go by. With `whole_words` it is in BLACK's syntax.

    Formulas that belong together share the `vocabulary_of` all their texts, which also has the warnings.
    """
    limits.require_at_most(len(text), limits.FORMULA_CHARACTERS, "characters", SOURCE)
    atoms = (vocabulary or vocabulary_of([text], whole_words)).atoms
    return parse(from_black(text) if whole_words else text, atoms)


def split_words(text: str, labels: Iterable[str], logic: str = "ltl") -> tuple[tuple[str, str], ...]:
    """The distinct words that `parse` splits, each as its operators and its atom: `GFp` gives `GF`, `p`."""
    if not _MAY_BE_SPLIT.search(text):
        return ()
    tokens = _parse(text, labels, logic)[1]
    words: dict[tuple[str, str], None] = {}
    word_start = 0
    for kind, start, end in zip(*tokens.T[[KIND, START, END]].tolist(), strict=True):
        if not text[start - 1 : start].isalpha():
            word_start = start
        if kind == Op.ATOM.value and word_start < start and text[start] not in SPELLINGS[QUOTE]:
            words[text[word_start:start], text[start:end]] = None
        if not (end == start + 1 and text[start].isalpha()):
            word_start = end
    return tuple(words)


def _parse(text: str, labels: Iterable[str], logic: str) -> tuple[Formula, Array]:
    limits.require_at_most(len(text), limits.FORMULA_CHARACTERS, "characters", SOURCE)
    known = list(dict.fromkeys(labels))
    label_ends = np.array([0, *accumulate(map(len, known))], np.int64)
    nodes = np.empty((len(text), 4), np.int32)
    context = code_points("".join(known)), label_ends, logic == "ctl", nodes
    parsed, extensions = parse_into(code_points(text), *context), None
    if parsed[1]:  # only now, so that past and counted operators change the meaning of no other formula
        extensions = extensions_of(text)
        parsed = parse_into(code_points(extensions.text), *context)
    count, fault, position, tokens, origins, (characters, name_ends, *_), _ = parsed
    if fault:
        raise InputError.at(_describe(Fault(fault), text, position, tokens), text, position, SOURCE)
    nodes = nodes[:count].copy()
    is_atom = nodes[:, OPERATOR] == Op.ATOM.value
    numbers: dict[int, int] = {}
    nodes[is_atom, LEFT] = [numbers.setdefault(name, len(numbers)) for name in nodes[is_atom, LEFT].tolist()]
    atoms = (
        known[name]
        if name < len(known)
        else "".join(map(chr, characters[name_ends[name] : name_ends[name + 1]]))
        for name in numbers
    )
    formula = Formula(nodes, tuple(atoms))
    starts, ends = tokens[origins[:count], START], tokens[origins[:count], END]
    misplaced = _misplaced(formula, starts, logic, extensions)
    if not misplaced:
        return extended(formula, ends, extensions, text) if extensions else formula, tokens
    # `Error` is an atom, and not `E rror`, even where it labels no state.
    unknown = set(formula.atoms).difference(known)
    matches = _STARTS_LIKE_OPERATORS.finditer(text)
    words = {word[0] for word in matches if word.start() in misplaced and word[1] in unknown}
    if words.difference(known):
        return _parse(text, [*known, *words], logic)
    position, message = next(iter(misplaced.items()))
    raise InputError.at(message, text, position, SOURCE)


def _misplaced(formula: Formula, starts: Array, logic: str, extensions: Extensions | None) -> dict[int, str]:
    """The position of each operator that the logic does not allow where it stands, and what is wrong."""
    if logic == "invar":
        temporal = starts[np.isin(formula.array[:, OPERATOR], TEMPORAL)]
        message = "an invariant has no temporal operator; leave it out, or choose the logic ltl"
        return dict.fromkeys(sorted(temporal.tolist()), message)
    if logic != "ctl":
        return {}
    if extensions and extensions.past:
        return {min(extensions.past) - 1: "CTL has no past operators; choose the logic ltl"}
    return _misplaced_in_ctl(formula, starts)


def _misplaced_in_ctl(formula: Formula, positions: Array) -> dict[int, str]:
    quantified = {node.left for node in formula.nodes if node.op in QUANTIFIERS}
    misplaced = {}
    for number, node in enumerate(formula.nodes):
        temporal = node.op not in _STATE_OPERATORS + QUANTIFIERS
        if temporal and number not in quantified:
            message = "in CTL a temporal operator stands directly under A or E, as in AG p or E[p U q]"
            misplaced[int(positions[number])] = message
        elif node.op in QUANTIFIERS and formula.nodes[node.left].op in _STATE_OPERATORS + QUANTIFIERS:
            message = "A and E need a temporal operator directly under them, as in AG p or E[p U q]"
            misplaced[int(positions[number])] = message
    return misplaced


def _describe(fault: Fault, text: str, position: int, tokens: Array) -> str:
    words = [text[start:end] for start, end in tokens[:, [START, END]].tolist()]
    token = int(np.searchsorted(tokens[:, START], position))
    match fault:
        case Fault.BLANK_FORMULA:
            return "the formula is blank"
        case Fault.STRAY_CHARACTER:
            return f"{text[position]!r} is no operator; put a label with such signs in double quotes"
        case Fault.OPEN_QUOTE:
            return "this quotation mark is never closed"
        case Fault.BAD_BOUND:
            return f"a bound is a whole number from 0 to {limits.OPERATOR_BOUND:,}, as in F<=10 p"
        case Fault.UNOPENED_BRACKET:
            return f"this {words[token]!r} closes no bracket"
        case Fault.UNCLOSED_BRACKET:
            return f"this {words[token]!r} is never closed"
        case Fault.MISSING_OPERAND if token == len(words):
            return f"the formula ends where an operand should follow {words[-1]!r}"
        case Fault.MISSING_OPERAND:
            return f"an operand is missing before {words[token]!r}"
    return _describe_missing_operator(words, token, int(tokens[token, KIND]))


def _describe_missing_operator(words: list[str], token: int, kind: int) -> str:
    before, word = words[token - 1], words[token]
    for suspect in (word, before):
        if suspect.lower() in _ENGLISH:
            return f"write {_ENGLISH[suspect.lower()]} for {suspect!r}"
    if before in ("A", "E", "AG", "AF", "AX", "EG", "EF", "EX"):
        return f"{before} belongs to CTL: choose that logic, or leave the quantifier out for all paths"
    if FIRST_UNARY < kind < FIRST_BINARY:
        example = f"G ({before} -> {word} {words[2]})" if (token, len(words)) == (1, 3) else f"p -> {word} q"
        return f"{word} takes one operand and cannot join two formulas; did you mean {example}?"
    missing = f"an operator is missing between {before!r} and {word!r}"
    if word == "[" and words[token + 2 : token + 3] == ["]"]:
        return f'{missing}; for one atom, write "{before}[{words[token + 1]}]"'
    return missing
