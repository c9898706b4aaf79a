"""Kripke structures in JSON."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from riata.errors import NOT_UTF8, InputError
from riata.models.documents import DocumentError
from riata.models.kripke import Kripke, from_document, to_document
from riata.models.model import Reading
from riata.models.weights import may_underflow

_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"|-?([0-9]++)([.eE][-+.eE0-9]*)?')


class _RepeatedKey(InputError):
    pass


def decode(text: str, source: str | None = None) -> Any:
    """Parse JSON. A repeated key is refused, where most readers would silently keep the last."""
    try:
        parse_float = _unrounded if may_underflow(text) else float
        return json.loads(text, object_pairs_hook=_without_repeats, parse_float=parse_float)
    except json.JSONDecodeError as error:
        if "\0" in text[:2]:
            raise InputError(NOT_UTF8, source, 1) from None
        raise InputError.at(f"not valid JSON: {_cause(error)}", text, error.pos, source) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", source) from None
    except ValueError:
        most = sys.get_int_max_str_digits()
        integers = (found for found in _STRING_OR_NUMBER.finditer(text) if found[1] and not found[2])
        offset = next((found.start() for found in integers if len(found[1]) > most), 0)
        raise InputError.at(f"this number has too many digits, over {most:,}", text, offset, source) from None


def _cause(error: json.JSONDecodeError) -> str:
    text, place = error.doc, error.pos
    if place >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
        return "it ends too early; is it cut off?"
    if text.startswith(("//", "/*", "#"), place):
        return "it allows no comments"
    if text[place] in "]}" and text[:place].rstrip().endswith(","):
        return "it allows no comma before a closing bracket"
    return error.msg.lower()


def _unrounded(number: str) -> float | str:
    """A number that would wrongly round to 0 stays text, for the reader of probabilities to refuse."""
    value = float(number)
    return value if value or not number.lower().partition("e")[0].strip("-0.") else number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKey(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is named twice")
    return mapping


def read(text: str, reading: Reading) -> Kripke:
    try:
        return from_document(decode(text, reading.source))
    except (DocumentError, _RepeatedKey) as error:
        # The JSON library keeps no positions, but with its tabs as blanks JSON is YAML.
        from riata.frontends.yaml_format import located

        raise located(error, text.replace("\t", " ")) from None


def write(model: Kripke, path: Path) -> None:
    path.write_text(text_of(model), encoding="utf-8")


def text_of(model: Kripke) -> str:
    """With a line for each state and each transition."""

    def flat(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    document = to_document(model)
    states = ",\n".join(f"    {flat(name)}: {flat(labels)}" for name, labels in document["states"].items())
    transitions = ",\n".join(f"    {flat(transition)}" for transition in document["transitions"])
    return (
        f'{{\n  "states": {{\n{states}\n  }},\n  "initial": {flat(document["initial"])},\n'
        f'  "transitions": [\n{transitions}\n  ]\n}}\n'
    )
