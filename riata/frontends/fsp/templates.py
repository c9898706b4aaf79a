"""Parsing many formulas that differ only in their actions and fluents, as instances of a pattern do.

`[](a[1] -> <>Done)` is the template `[](p0 -> <>p1)`, in which the leaves have become actions. The usual
parser reads each template and each leaf once. Whatever does not come apart so cleanly is parsed as a whole,
which also gives every error its message.
"""

from __future__ import annotations

import functools
import re
from dataclasses import replace
from weakref import proxy

from riata.errors import InputError
from riata.logic.formula import Formula
from riata.models.model import Model, Property
from riata.models.networks.properties import Assertion, Meaning
from riata.options import Options

_LEAF = re.compile(r"(\b(?![XUW]\b)[A-Za-z]\w*(?:\.\w+|\[\d+\])*|\{[\w., \[\]]*\})", re.ASCII)
_TEMPLATE = re.compile(r"(?:[ ()!]|&&|\|\||<?->|<>|\[\]|\b(?:[XUW]|p\d+)\b)*+", re.ASCII)
_MOST_KEPT = 2**14


class Templates:
    def __init__(self, model: Model) -> None:
        self._model: Model = proxy(model)
        self._part = functools.lru_cache(_MOST_KEPT)(functools.partial(_part, self._model))

    def parse(self, text: str, options: Options) -> Property:
        """As the model's `parse_property`."""
        return (options.logic == "ltl" and self._instance(text)) or self._model.parse_property(text, options)

    def _instance(self, text: str) -> Assertion | None:
        pieces = _LEAF.split(text)
        names = {leaf: f"p{number}" for number, leaf in enumerate(dict.fromkeys(pieces[1::2]))}
        pieces[1::2] = map(names.__getitem__, pieces[1::2])
        if not _TEMPLATE.fullmatch(written := "".join(pieces)) or not (template := self._part(written)):
            return None
        meanings: dict[str, Meaning] = {}
        for leaf in map(self._part, names):
            if not leaf or leaf.formula.length > 1:
                return None
            meanings.update(leaf.meanings)
        if len(meanings) != len(names) or template.formula.atoms != tuple(names.values()):
            return None
        return replace(
            template, text=text, formula=Formula(template.formula.array, (*meanings,)), meanings=meanings
        )


def _part(model: Model, text: str) -> Assertion | None:
    try:
        parsed = model.parse_property(text, Options())
    except InputError:
        return None
    return parsed if isinstance(parsed, Assertion) and not parsed.projection else None
