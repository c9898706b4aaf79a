"""Large Kripke structures as NumPy archives. Nothing is ever unpickled."""

from __future__ import annotations

import sys
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from riata import limits
from riata.errors import InputError
from riata.files import file_errors
from riata.models.kripke import Kripke
from riata.models.model import Reading

_REQUIRED = ("indptr", "indices", "initial", "atoms", "labels")
_OPTIONAL = ("names", "probabilities")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, tokenize.TokenError)


def read(path: Path, reading: Reading) -> Kripke:
    try:
        with file_errors(path, "read"), zipfile.ZipFile(path) as archive:
            allowed = max(limits.NPZ_FREE_BYTES, limits.NPZ_COMPRESSION_RATIO * path.stat().st_size)
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.require_at_most(unpacked, min(allowed, limits.NPZ_UNPACKED_BYTES), "unpacked bytes")
            present = [name for name in _REQUIRED + _OPTIONAL if f"{name}.npy" in archive.namelist()]
            if missing := [name for name in _REQUIRED if name not in present]:
                raise InputError(f"the archive lacks the array {', '.join(missing)}")
            arrays = {name: _array(archive, name) for name in present}
    except _DAMAGE as error:
        raise InputError(f"not a whole .npz archive; is it empty or cut off? ({error})") from None
    for name in {"atoms", "names"} & arrays.keys():
        arrays[name] = _texts(arrays[name], name)
    return Kripke(**arrays, copy=False)


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    try:
        with archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    except (ValueError, TypeError, SyntaxError, MemoryError, OverflowError) as error:
        cause = "it holds pickled objects; store names as text" if "pickle" in str(error) else error
        raise InputError(f"cannot read the array {name}: {cause}") from None


def _texts(array: Any, name: str) -> list[str]:
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "US" or not array.itemsize)):
        raise InputError(
            f"{name} must be a list of names, but has type {array.dtype} and shape {array.shape}"
        )
    if not array.size or array.dtype.kind == "S":
        return [text.decode(errors="replace") for text in array.tolist()]
    # NumPy trusts the code points that it reads.
    codes = array.view(f"{array.dtype.byteorder}u4")
    if ((codes > sys.maxunicode) | ((codes >= 0xD800) & (codes <= 0xDFFF))).any():
        raise InputError(f"{name} holds something that is not a character; is the file damaged?")
    return list(array.tolist())


def write(model: Kripke, path: Path) -> None:
    arrays = {name: getattr(model, name) for name in _REQUIRED + _OPTIONAL}
    arrays["atoms"] = np.array(model.atoms, np.str_)
    with path.open("wb") as file:
        np.savez(file, **{name: array for name, array in arrays.items() if array is not None})
