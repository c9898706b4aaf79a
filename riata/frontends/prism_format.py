"""PRISM's explicit files for a discrete-time Markov chain: transitions in .tra, and labels in .lab beside it.

The layout is that of the appendix "Explicit Model Files" of PRISM's manual.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from riata import limits
from riata.errors import NOT_UTF8, InputError
from riata.files import file_errors, read_text
from riata.kernels.compilation import Array
from riata.models.kripke import Kripke
from riata.models.model import Reading
from riata.models.weights import NO_NUMBER, BadWeight, may_underflow, weight_of

MOST_DEAD_ENDS = 10_000_000

_TRANSITION = np.dtype([("source", np.int64), ("target", np.int64), ("probability", np.float64)])
_CONTENT = re.compile(r"^[^\S\n]*([^#\s][^#\n]*)", re.MULTILINE)
_MODEL_TYPE = re.compile(r"\s*#\s*Transitions\s*\((\w+)\)")
_WORD = re.compile(r"[^\s:]+")
_NUMBER = re.compile(r"[0-9]{1,18}")
_DECLARATION = re.compile(r'([0-9]{1,18})\s*=\s*"([^"]*)"\s*')


class _Line:
    """A line that is neither blank nor a comment, which can say where a fault is."""

    def __init__(self, match: re.Match[str], path: Path) -> None:
        self.text, self.end = match[1].rstrip(), match.end()
        self._match, self._path = match, path

    def error(self, message: str, word: str = "") -> InputError:
        found = next((each for each in _WORD.finditer(self.text) if each[0] == word), None)
        message = NOT_UTF8 if "\0" in self.text else message
        offset = self._match.start(1) + (found.start() if found else 0)
        return InputError.at(message, self._match.string, offset, str(self._path))

    def state(self, word: str, states: int) -> int:
        if not _NUMBER.fullmatch(word) or int(word) >= states:
            raise self.error(f"{word[:40]!r} is not a state; the states are 0 to {states - 1}", word)
        return int(word)

    def probability(self, word: str, state: int) -> float:
        try:
            if (value := weight_of(word)) >= 0:
                return value
            raise BadWeight(NO_NUMBER)
        except BadWeight as fault:
            raise self.error(f"a probability of state {state} {fault}", word) from None


def read(path: Path, reading: Reading) -> Kripke:
    states, transitions = _read_transitions(path)
    labels, atoms = _read_labels(_labels_beside(path), states)
    initial = np.flatnonzero(labels[:, atoms.index("init")]) if "init" in atoms else [0]
    edges = np.stack([transitions["source"], transitions["target"]], axis=1)
    return Kripke.from_edges(states, edges, initial, labels, atoms, probabilities=transitions["probability"])


def _lines(text: str, path: Path) -> Iterator[_Line]:
    return (_Line(match, path) for match in _CONTENT.finditer(text))


def _read_transitions(path: Path) -> tuple[int, Array]:
    text = read_text(path)
    if (declared := _MODEL_TYPE.match(text)) and declared[1].upper() != "DTMC":
        raise InputError(f"this is a model of type {declared[1]}; only a DTMC can be read")
    lines = _lines(text, path)
    if (header := next(lines, None)) is None:
        raise InputError("the model is empty")
    sizes = header.text.split()
    if len(sizes) != 2 or not all(map(_NUMBER.fullmatch, sizes)):
        raise header.error(
            "the first line must be the numbers of states and transitions, as PRISM writes them for a DTMC"
            + ("; an MDP has three numbers there, and cannot be read" if len(sizes) == 3 else "")
        )
    states, count = map(int, sizes)
    if not states:
        raise header.error("the model has no states")
    transitions = _plain_transitions(text[header.end :], states)
    if transitions is None:
        transitions = np.fromiter(
            (found for line in lines for found in _transitions(line, states)), _TRANSITION
        )
    if len(transitions) != count:
        raise header.error(
            f"this line promises {count:,} transitions, but the file has {len(transitions):,}", sizes[1]
        )
    limits.require_at_most(states - count, MOST_DEAD_ENDS, "states without transitions")
    return states, transitions


def _plain_transitions(body: str, states: int) -> Array | None:
    """NumPy reads the usual form quickly. None leaves other forms, and faults, to `_transitions`."""
    if not _CONTENT.search(body):
        return None
    try:
        table = np.loadtxt(io.BytesIO(body.encode()), _TRANSITION, usecols=(0, 1, 2), ndmin=1)
    except ValueError:
        return None
    in_range = all(0 <= table[end].min() <= table[end].max() < states for end in ("source", "target"))
    least = table["probability"].min()
    return table if in_range and (least > 0 or (least == 0 and not may_underflow(body))) else None


def _transitions(line: _Line, states: int) -> list[tuple[int, int, float]]:
    """A line is `source target probability [action]`, or in row form `source probability:target ...`."""
    first, *words = line.text.split()
    source = line.state(first, states)
    if words and ":" in words[0]:
        pairs = [word.split(":", 1) for word in words if ":" in word]
    elif len(words) >= 2:
        pairs = [[words[1], words[0]]]
    elif words:
        raise line.error(f"this transition of state {source} lacks a probability")
    else:
        pairs = []
    return [
        (source, line.state(target, states), line.probability(weight, source)) for weight, target in pairs
    ]


def _labels_beside(path: Path) -> Path:
    expected = path.with_suffix(".lab")
    with file_errors(path.parent, "read"):
        others = () if expected.exists() else path.parent.iterdir()
        found = next(
            (file for file in others if (file.stem, file.suffix.lower()) == (path.stem, ".lab")), expected
        )
    if not found.exists():
        raise InputError(
            f"the labels must be beside this file, in {expected.name}; PRISM's -exportlabels writes it"
        )
    return found


def _read_labels(path: Path, states: int) -> tuple[Array, list[str]]:
    lines = _lines(read_text(path), path)
    header = next(lines, None)
    if header is None or _DECLARATION.sub("", header.text):
        message = 'the first line must number the labels, as in 0="init" 1="deadlock"'
        raise header.error(message) if header else InputError(message, str(path))
    declared = _DECLARATION.findall(header.text)
    columns = {int(number): column for column, (number, _) in enumerate(declared)}
    atoms = [name for _, name in declared]
    if len(columns) < len(declared) or len(set(atoms)) < len(atoms):
        raise header.error("a label's number or name stands twice in this line")
    limits.require_at_most(states * len(atoms), limits.LABEL_CELLS, "states × atoms", str(path))
    labels = np.zeros((states, len(atoms)), np.bool_)
    for line in lines:
        first, colon, numbers = line.text.partition(":")
        if not colon:
            raise line.error("a line is a state, a colon and the numbers of its labels, as in 3: 0 2")
        state = line.state(first.strip(), states)
        for number in numbers.split():
            if not _NUMBER.fullmatch(number) or int(number) not in columns:
                raise line.error(f"the first line gives no label the number {number[:40]!r}", number)
            labels[state, columns[int(number)]] = True
    if "init" in atoms and not labels[:, atoms.index("init")].any():
        raise InputError('no state has the label "init", so the model has no initial state', str(path))
    return labels, atoms
