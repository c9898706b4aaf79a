"""Requirements from files and from text, each with its name, and errors at their place in the file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from riata import files, limits
from riata.errors import InputError
from riata.logic.formula import Formula
from riata.logic.parser import parse_without_model
from riata.logic.printer import format_formula
from riata.logic.syntax import BLANK, QUOTE, SPELLINGS
from riata.logic.vocabulary import Vocabulary, vocabulary_of
from riata.logic.words import QUOTED, words_of
from riata.runtime.deadline import in_force

SUFFIXES = (".ltl", ".txt", ".pltl")
Name = str | int
"""A requirement's own name, or else its line in a file or its place in a list."""

_BLANKS, _QUOTES = "".join(SPELLINGS[BLANK]), "".join(SPELLINGS[QUOTE])
_MOST_OPERATORS = 1_000
_NAME = re.compile(
    rf"""[{_BLANKS}]*+ (?:
        [{_QUOTES}] (?P<quoted> [^{_QUOTES}]++ ) [{_QUOTES}] \s*+
        | (?P<plain> \w (?: [\w\s.,/'’-] | \#\d | \( [\w\s]*+ \) )*+ )
    ) :""",
    re.VERBOSE,
)
_UP_TO_COMMENT = re.compile(rf"(?:[^#{{{_QUOTES}]++|{QUOTED}|\{{[^}}]*+)*+")


@dataclass(frozen=True, eq=False)
class Requirement:
    name: Name
    label: str
    """What messages call it."""
    text: str
    formula: Formula
    line: int | None = None
    """In a file with a requirement on each line."""


@dataclass(frozen=True)
class Document:
    """What a file holds: a requirement on each line or, as in a `.pltl` file, one formula of whole words."""

    text: str
    source: str
    is_one_formula: bool = False


class _Entry(NamedTuple):
    name: Name
    label: str
    text: str
    """With blanks in place of its name, so that columns stay right."""
    written: str
    source: str
    line: int | None = None
    whole_words: bool = False


def read_requirements(given: Any) -> tuple[list[Requirement], list[str]]:
    """From a file or a formula, a list of those, or a mapping from names to formulas; and the warnings."""
    if isinstance(given, str) and given.lower().endswith(SUFFIXES):
        given = Path(given)
    if isinstance(given, Mapping):
        named = [(str(name), _text_of(formula)) for name, formula in given.items()]
        return _parsed([_Entry(name, name, text, text, name) for name, text in named])
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    limits.require_at_most(len(items), limits.REQUIREMENTS, "requirements")
    documents = [_opened(item) for item in items if isinstance(item, os.PathLike | Document)]
    if len(documents) > 1:
        raise InputError("give one file of requirements at most")
    entries = [entry for document in documents for entry in _in_document(document)]
    formulas = [_text_of(item) for item in items if not isinstance(item, os.PathLike | Document)]
    for number, written in enumerate(formulas, 1):
        label, (name, text) = f"formula {number}", _name_and_formula(written)
        # Beside a file, a bare number would be taken for a line.
        entries.append(_Entry(name or (label if documents else number), name or label, text, written, label))
    return _parsed(entries)


def _opened(file: os.PathLike[str] | Document) -> Document:
    if isinstance(file, Document):
        return file
    path = Path(file)
    if (suffix := path.suffix.lower()) not in SUFFIXES and not os.path.exists(path):
        raise InputError("there is no such file; on the command line, a formula follows -f", str(path))
    if suffix not in (*SUFFIXES, ""):
        raise InputError("a file of requirements ends in .ltl, .txt or .pltl", str(path))
    return Document(files.read_text(path), str(path), suffix == ".pltl")


def _in_document(document: Document) -> Iterator[_Entry]:
    source = document.source
    limits.require_at_most(len(document.text), limits.FORMULA_CHARACTERS, "characters", source)
    lines = re.split(r"\r\n?|\n", document.text)
    used = [n for n, line in enumerate(lines, 1) if line.lstrip(_BLANKS)[:1] not in ("", "#")]
    if not used:
        raise InputError("there are no requirements, only blank lines and comments", source)
    if document.is_one_formula:
        text = "\n".join(map(_without_comment, lines)).rstrip(_BLANKS)
        yield _Entry(used[0], f"line {used[0]}", text, text, source, whole_words=True)
        return
    limits.require_at_most(len(used), limits.REQUIREMENTS, "requirements", source)
    for number in used:
        name, text = _name_and_formula(line := lines[number - 1])
        text = _without_comment(text).rstrip(_BLANKS)
        yield _Entry(name or number, name or f"line {number}", text, line, source, number)


def _name_and_formula(text: str) -> tuple[str | None, str]:
    if not (match := _NAME.match(text)):
        return None, text
    name = " ".join((match["quoted"] or match["plain"]).split())
    # In `G state:idle` the colon is a mistake, and must not make `idle` the requirement.
    words = name.partition("#")[0].strip()
    if match["plain"] and re.search(r"[ (]", words) and _is_formula(words):
        return None, text
    return name, re.sub(".", " ", match[0]) + text[match.end() :]


def _is_formula(text: str) -> bool:
    try:
        parse_without_model(text)
    except InputError:
        return False
    return True


def _without_comment(line: str) -> str:
    return _UP_TO_COMMENT.findall(line)[0] if "#" in line else line


def _text_of(formula: Any) -> str:
    if not isinstance(formula, str | Formula):
        raise InputError(f"a formula must be text, not {type(formula).__name__}")
    return formula if isinstance(formula, str) else format_formula(formula)


def _parsed(entries: list[_Entry]) -> tuple[list[Requirement], list[str]]:
    if not entries:
        raise InputError("there are no requirements; give a file or a formula")
    texts = [entry.text for entry in entries]
    limits.require_at_most(len(texts), limits.REQUIREMENTS, "requirements")
    limits.require_at_most(sum(map(len, texts)), limits.FORMULA_CHARACTERS, "characters of formulas")
    firsts: dict[Name, _Entry] = {}
    for entry in entries:
        if (first := firsts.setdefault(entry.name, entry)) is not entry:
            place = f"on line {first.line}" if first.line else f"in {first.source}"
            raise InputError(f"the name {entry.name!r} is already used {place}", entry.source, entry.line)
    requirements, warnings = [], []
    if entries[0].whole_words:  # the other formulas may use its atoms, and split any other word
        vocabulary = vocabulary_of(texts[:1], whole_words=True)
        requirements, warnings = [_requirement(entries[0], vocabulary)], [*vocabulary.warnings]
        texts[0] = " ".join(f'"{atom}"' for atom in vocabulary.atoms)
    vocabulary = vocabulary_of(texts)
    atoms = set(vocabulary.atoms)
    for entry in entries[len(requirements) :]:
        in_force().check()
        own = tuple(atoms.intersection(_endings(entry.text)))  # with all atoms, reading would be quadratic
        requirements.append(_requirement(entry, Vocabulary(own, ())))
    return requirements, [*warnings, *vocabulary.warnings, *_case_warnings(requirements)]


def _endings(text: str) -> Iterator[str]:
    """Each word, and what is left of it after any capitals that may be operators."""
    for word in {word.text for word in words_of(text)}:
        capitals = len(word) - len(word.lstrip(ascii_uppercase))
        yield from (word[cut:] for cut in range(1 + min(capitals, _MOST_OPERATORS)))


def _requirement(entry: _Entry, vocabulary: Vocabulary) -> Requirement:
    try:
        formula = parse_without_model(entry.text, entry.whole_words, vocabulary)
    except InputError as error:
        shown = entry.written.split("\n")[(error.line or 1) - 1]
        raise InputError(error.message, entry.source, entry.line or error.line, error.column, shown) from None
    return Requirement(entry.name, entry.label, entry.text.strip(_BLANKS), formula, entry.line)


def _case_warnings(requirements: list[Requirement]) -> Iterator[str]:
    """Such a slip would hide a conflict."""
    spellings: dict[str, str] = {}
    for atom in dict.fromkeys(atom for each in requirements for atom in each.formula.atoms):
        if (other := spellings.setdefault(atom.casefold(), atom)) != atom:
            yield f"{other!r} and {atom!r} differ only in case, and are two atoms"
