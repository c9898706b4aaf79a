"""A network as it was written, with composites inside composites, none of which is composed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from riata.models.networks.lts import Lts, Renaming


class Part(NamedTuple):
    source: Lts | Hierarchy
    renaming: Renaming
    """Has every visible action of the source. Its others are hidden."""


class Hierarchy(NamedTuple):
    """Parts in parallel. The actions in `yielding` happen only where the parts offer no other."""

    parts: Sequence[Part]
    yielding: frozenset[str] = frozenset()
    is_exact: bool = True
    """Otherwise a part stands for its minimised or determinised form, which has the same traces."""
