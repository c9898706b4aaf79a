"""Results as JSON Lines, by filling the holes of a few templates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.kernels.batch.layout import Answers
from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.compositional.solver import LASSO_SIZE, LOOP
from riata.kernels.rows.fields import ABSENT, FORMULA, ID
from riata.kernels.rows.structures import ATOMS, LABELS, NAMES, Structures
from riata.kernels.rows.tape import END, KIND, START, STRING
from riata.kernels.rows.text import put_byte, put_bytes, put_natural, put_string

ID_HOLE, FORMULA_HOLE, LENGTH_HOLE, STEPS_HOLE, LOOP_HOLE, WARNINGS_HOLE = range(1, 7)
"""Bytes that JSON never holds."""

_COMMA = ord(",")
_BEFORE_STATE, _BEFORE_LABELS, _AFTER_LABELS = (
    np.array([*piece], np.uint8) for piece in (b'{"state":', b',"labels":[', b"]}")
)


class Results(NamedTuple):
    """An entry for each problem. `template` and `warnings` are numbers of pieces; with -1 it is left out."""

    fields: Array
    line: Array
    length: Array
    model: Array
    template: Array
    warnings: Array


def write_results(
    results: Results,
    pieces: Sequence[bytes],
    text: Array,
    structures: Structures,
    starts: Array,
    answers: Answers,
) -> tuple[Array, Array]:
    """The lines, and where that of each problem starts, with a last entry for their end."""
    joined = np.frombuffer(bytearray().join(pieces), np.uint8)
    piece_ends = np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    line_starts = np.zeros(len(results.line) + 1, np.int64)
    out = np.empty(len(text) + 1024 * len(results.line), np.uint8)
    while True:
        _write(results, (joined, piece_ends), text, structures, starts, answers, out, line_starts)
        if line_starts[-1] <= len(out):
            return out, line_starts
        out = np.empty(line_starts[-1], np.uint8)


@subroutine
def _put_steps(
    out: Array, at: int, text: Array, structures: Structures, start: Array, atoms: int, path: Array
) -> int:
    for position in range(len(path)):
        name, labels = structures.names[start[NAMES] + path[position]], start[LABELS] + path[position] * atoms
        at = put_bytes(out, put_byte(out, at, _COMMA) if position else at, _BEFORE_STATE)
        at = first = put_bytes(out, put_string(out, at, text[name[0] : name[1]]), _BEFORE_LABELS)
        for atom in range(atoms):
            if structures.labels[labels + atom]:
                name = structures.atoms[start[ATOMS] + atom]
                at = put_string(out, put_byte(out, at, _COMMA) if at > first else at, text[name[0] : name[1]])
        at = put_bytes(out, at, _AFTER_LABELS)
    return at


@compiled(allocates=False)
def _write(
    results: Results,
    pieces: tuple,
    text: Array,
    structures: Structures,
    starts: Array,
    answers: Answers,
    out: Array,
    line_starts: Array,
) -> None:
    joined, ends = pieces
    at = 0
    for problem in range(len(results.line)):
        template, warnings, model = (
            results.template[problem],
            results.warnings[problem],
            results.model[problem],
        )
        for position in range(ends[template], ends[template + 1] if template >= 0 else 0):
            byte = joined[position]
            if byte > WARNINGS_HOLE:
                at = put_byte(out, at, byte)
            elif byte <= FORMULA_HOLE:
                field = results.fields[problem, ID if byte == ID_HOLE else FORMULA]
                if field[KIND] == ABSENT:
                    at = put_natural(out, at, results.line[problem])
                elif field[KIND] == STRING:
                    at = put_string(out, at, text[field[START] : field[END]])
                else:
                    at = put_bytes(out, at, text[field[START] : field[END]])
            elif byte == LENGTH_HOLE:
                at = put_natural(out, at, results.length[problem])
            elif byte == STEPS_HOLE:
                path = answers.paths[answers.path_starts[problem] :][: answers.fields[problem, LASSO_SIZE]]
                at = _put_steps(out, at, text, structures, starts[model], structures.sizes[model, 3], path)
            elif byte == LOOP_HOLE:
                at = put_natural(out, at, answers.fields[problem, LOOP])
            else:
                at = put_bytes(out, at, joined[ends[warnings] : ends[warnings + 1]])
        line_starts[problem + 1] = at
