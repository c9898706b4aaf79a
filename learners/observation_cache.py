"""Keeps observations in a hidden folder beside the rows, as probing costs more than training does."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np

from riata.errors import InputError
from riata.files import replacing
from riata.learners.observations import JoinedGraph, Observation
from riata.models.model import Model, Property
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

FOLDER = ".observations"
_SOURCES = ("probes/*.py", "observing.py", "observations.py", "joined_graph.py", "coarsening.py")
_PLAIN = [field.name for field in fields(Observation) if field.name not in ("features", "graph")]


def observed(folder: Path, digest: str, problem: Callable[[], tuple[Model, Property]]) -> Observation:
    """`digest` identifies the problem. A file that cannot be read or written costs only time."""
    path = folder / FOLDER / version() / f"{digest[:24]}.npz"
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile):
        return _read(path)
    observation: Observation = resolve("riata.learners.observing:observe")(*problem(), Options(), Deadline())
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        _write(path, observation)
    return observation


@functools.cache
def version() -> str:
    paths = (path for pattern in _SOURCES for path in sorted(Path(__file__).parent.glob(pattern)))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def _write(path: Path, observation: Observation) -> None:
    plain = msgspec.json.encode({name: getattr(observation, name) for name in _PLAIN}).decode()
    graph = observation.graph._asdict() if observation.graph else {}
    with replacing(path) as scratch:
        np.savez_compressed(scratch, plain=plain, features=observation.features, **graph)


def _read(path: Path) -> Observation:
    with np.load(path) as stored:
        plain = msgspec.json.decode(str(stored["plain"]))
        graph = JoinedGraph(*(stored[name] for name in JoinedGraph._fields)) if "nodes" in stored else None
        return Observation(stored["features"], graph, **plain | {"candidates": tuple(plain["candidates"])})
