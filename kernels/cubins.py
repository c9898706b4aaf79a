"""Keeps the machine code of CUDA kernels on disk, beside that of the CPU and by the same rules.

Numba's own cache would need numba-cuda imported, and cannot tell apart the closures that steps become. A
file here is named after the kernel's module, the digest of the sources, and a digest of all else that shapes
the code: the GPU's kind, the toolchain, the signature, and the functions and constants that the kernel names.
"""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from riata.kernels import caching

_TOOLCHAIN = (
    "numba-cuda",
    "nvidia-nvvm",
    "nvidia-nvjitlink",
    "nvidia-cuda-nvcc-cu12",
    "nvidia-nvjitlink-cu12",
)
_CHECKSUM_BYTES = 32


class Cubin(NamedTuple):
    symbol: str
    code: bytes


class _NotCovered(Exception):
    """The kernel depends on something that its file's name would not reflect."""


def path_for(function: Any, signature: Any, capability: tuple[int, int]) -> Path | None:
    """None for a kernel that cannot be kept."""
    try:
        identity = [str(signature), capability, _toolchain(), *_describe(function, set(), strictly=True)]
    except _NotCovered:
        return None
    if (folder := caching.cuda_folder()) is None:
        return None
    module = function.__module__.removeprefix("riata.kernels.")
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    return folder / f"{module}.{function.__name__}-{caching.source_digest()}-{digest}{caching.CUBIN}"


def read(path: Path) -> Cubin | None:
    """The driver is told no length and trusts the code, so a damaged file must not reach it."""
    try:
        contents = path.read_bytes()
    except OSError:
        return None
    checksum, rest = contents[:_CHECKSUM_BYTES], contents[_CHECKSUM_BYTES:]
    symbol, _, code = rest.partition(b"\0")
    return Cubin(symbol.decode(), code) if hashlib.sha256(rest).digest() == checksum else None


def write(path: Path, cubin: Cubin) -> None:
    contents = cubin.symbol.encode() + b"\0" + cubin.code
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}{caching.UNFINISHED}")
    caching.remove_other_versions(path.parent)
    try:
        unfinished.write_bytes(hashlib.sha256(contents).digest() + contents)
        unfinished.replace(path)
    except OSError as error:
        caching.failed_saves.append(f"{path.parent}: {error.strerror or error}")
        with suppress(OSError):
            unfinished.unlink()


@functools.cache
def _toolchain() -> dict[str, str]:
    versions = {}
    for name in _TOOLCHAIN:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def _describe(value: Any, seen: set[Any], strictly: bool) -> Iterator[Any]:
    """What Numba would freeze into the code. The sources vouch for a global, but not for a closure's cell."""
    if isinstance(value, int | float | str | np.generic | np.dtype | None):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, tuple):
        yield type(value).__qualname__, len(value)
        for part in value:
            yield from _describe(part, seen, strictly)
    elif isinstance(value, FunctionType) and caching.is_digested(value):
        code = value.__code__
        yield value.__module__, code.co_qualname, code.co_firstlineno, code.co_linetable
        if value not in seen:
            seen.add(value)
            cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield from _describe((cells, value.__defaults__), seen, strictly=True)
            named = tuple(value.__globals__[name] for name in _names(code) if name in value.__globals__)
            yield from _describe(named, seen, strictly=False)
    elif isinstance(value, type) and value.__module__ == "numpy":
        yield value.__name__
    elif strictly:
        raise _NotCovered
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__


def _names(code: CodeType) -> list[str]:
    inner = (
        name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)
    )
    return [*code.co_names, *inner]
