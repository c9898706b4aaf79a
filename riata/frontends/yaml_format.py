"""Kripke structures in YAML. Scalars stay text, so states called `on`, `no` or `010` keep their names."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from riata import limits
from riata.errors import NOT_UTF8, InputError
from riata.models.documents import DocumentError
from riata.models.kripke import Kripke, from_document, to_document
from riata.models.model import Reading

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(text: str, reading: Reading) -> Kripke:
    try:
        return from_document(_value(_compose(text), text))
    except DocumentError as error:
        raise located(error, text) from None
    except yaml.MarkedYAMLError as error:
        raise _error_at(f"not valid YAML: {error.problem}", text, error.problem_mark) from None
    except (yaml.YAMLError, UnicodeError):
        if not (stray := yaml.reader.Reader.NON_PRINTABLE.search(text)):
            raise InputError("not valid YAML: the % escapes in a tag are not UTF-8") from None
        message = NOT_UTF8 if stray[0] == "\0" else f"not valid YAML: {stray[0]!r} is not allowed"
        raise InputError.at(message, text, stray.start()) from None


def located(error: InputError, text: str) -> InputError:
    """The error with its line and column in `text`, where those can be found."""
    if len(text) > limits.LOCATED_CHARACTERS:
        return error
    try:
        node = _compose(text)
        _value(node, text)
    except InputError as repeated_key:
        return repeated_key
    except (yaml.YAMLError, UnicodeError):
        return error
    for key in getattr(error, "place", ()):
        if isinstance(node, yaml.MappingNode):
            node = next((value for name, value in node.value if name.value == key), node)
        elif isinstance(node, yaml.SequenceNode):
            node = node.value[key]
    return _error_at(error.message, text, node.start_mark)


def _compose(text: str) -> Any:
    """The node tree, once a pass over the events shows it neither deep nor blown up by aliases."""
    sizes: dict[str, int] = {}
    open_collections: list[tuple[str, int]] = []
    size = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 1)
            if any(anchor == event.anchor for anchor, _ in open_collections):
                raise _error_at("this alias stands inside what it names", text, event.start_mark)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, size))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes[anchor] = size + 1 - before
        size += 1
        if len(open_collections) > limits.DOCUMENT_DEPTH:
            raise _error_at(f"nested more than {limits.DOCUMENT_DEPTH} deep", text, event.start_mark)
        if size > 2 * len(text) + limits.ALIASED_VALUES:
            raise _error_at(
                f"aliases expand to over {limits.ALIASED_VALUES:,} values", text, event.start_mark
            )
    if (root := yaml.compose(text, _LOADER)) is None:
        raise InputError("the model is empty")
    return root


def _value(node: Any, text: str, depth: int = 0) -> Any:
    if depth > limits.DOCUMENT_DEPTH:
        raise _error_at(f"nested more than {limits.DOCUMENT_DEPTH} deep", text, node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        return [item.value if item.id == "scalar" else _value(item, text, depth + 1) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in ("", "~", "null") else node.value
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _error_at("a key must be a name", text, key.start_mark)
        if key.value in mapping:
            raise _error_at(f"{key.value!r} is named twice", text, key.start_mark)
        mapping[key.value] = _value(value, text, depth + 1)
    return mapping


def _error_at(message: str, text: str, mark: Any) -> InputError:
    line_text = "".join(text.split("\n")[mark.line : mark.line + 1])
    return InputError(message, None, mark.line + 1, mark.column + 1, line_text)


def write(model: Kripke, path: Path) -> None:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    with path.open("w", encoding="utf-8") as file:
        yaml.dump(
            to_document(model), file, dumper, default_flow_style=None, sort_keys=False, allow_unicode=True
        )
