"""Kripke structures in JSON."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import Any

from riata.errors import InputError
from riata.models.documents import DocumentError
from riata.models.kripke import Kripke, from_document, to_document
from riata.models.model import Reading


class _RepeatedKey(InputError):
    pass


def decode(text: str, source: str | None = None) -> Any:
    """Parse JSON. A repeated key is refused, where most readers would silently keep the last."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it ends too early; is it cut off?" if cut_off else error.msg.lower()
        raise InputError.at(f"not valid JSON: {cause}", text, error.pos, source) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", source) from None
    except ValueError:
        raise InputError("a number in the JSON has too many digits", source) from None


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
    def flat(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    document = to_document(model)
    states = ",\n".join(f"    {flat(name)}: {flat(labels)}" for name, labels in document["states"].items())
    transitions = ",\n".join(f"    {flat(transition)}" for transition in document["transitions"])
    path.write_text(
        f'{{\n  "states": {{\n{states}\n  }},\n  "initial": {flat(document["initial"])},\n'
        f'  "transitions": [\n{transitions}\n  ]\n}}\n',
        encoding="utf-8",
    )
