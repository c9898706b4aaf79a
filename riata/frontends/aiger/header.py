"""The first line of an AIGER file, which says how long every section is."""

from __future__ import annotations

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from typing import NamedTuple

from riata import limits
from riata.errors import NOT_UTF8, InputError

_START = re.compile(rb"(?:%b)?\s*(?=a([ai])g(?:\s|\Z))" % BOM_UTF8)
_LONGEST = 200
_SHAPE = "the header is aig or aag, and then the counts M I L O A, and perhaps B C J F"
_OTHER_FILES = {
    (b"\x1f\x8b", b"\xfd7zXZ", b"BZh", b"PK\x03\x04", b"\x28\xb5\x2f\xfd"): (
        "the file is compressed; unpack it first"
    ),
    (b"version https://git-lfs",): "the file is only a Git LFS pointer; fetch its content with git lfs pull",
    (BOM_UTF16_LE, BOM_UTF16_BE): NOT_UTF8,
}


class Header(NamedTuple):
    binary: bool
    variables: int
    inputs: int
    latches: int
    outputs: int
    gates: int
    bad: int = 0
    constraints: int = 0
    justice: int = 0
    fairness: int = 0


def read_header(data: bytes) -> tuple[Header, bytes, int]:
    """The header, the data with the plain line ends of an ASCII file, and where the header's line ends."""
    if not (start := _START.match(data)):
        cause = next((text for marks, text in _OTHER_FILES.items() if data.startswith(marks)), None)
        if not data.removeprefix(BOM_UTF8).strip():
            cause = "the file is empty"
        raise InputError(cause) if cause else InputError(f"this is not AIGER: {_SHAPE}", None, 1, 1)
    binary = start[1] == b"i"
    if not binary:
        data = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    first = data.index(b"a")
    text, line = data[first : first + _LONGEST].partition(b"\n")[0], data.count(b"\n", 0, first) + 1
    if binary and (first or b"\r" in text):
        raise InputError("this binary file was saved or copied as text, which damages it", None, line)
    words = list(re.finditer(rb"\S+", text))[1:]
    wrong = [word.start() for n, word in enumerate(words) if n > 8 or not word[0].isdigit()]
    if wrong or len(words) < 5 or len(text) == _LONGEST:
        raise InputError(_SHAPE, None, line, min([*wrong, len(text)]) + 1, text.decode("ascii", "replace"))
    header = Header(binary, *(int(word[0]) for word in words))
    _require_possible(header, line)
    return header, data, first + len(text)


def _require_possible(header: Header, line: int) -> None:
    for name, count in zip(header._fields, header, strict=True):
        # Inputs take no room in a binary file, so its size does not bound them.
        if count > (most := limits.CIRCUIT_INPUTS if name == "inputs" else limits.CIRCUIT_NODES):
            message = f"the header's count of {name} is more than the limit of {most:,}"
            raise InputError(message, None, line)
    defined = header.inputs + header.latches + header.gates
    if header.variables < defined or (header.binary and header.variables > defined):
        relation = "equal" if header.binary else "be at least"
        raise InputError(
            f"M is {header.variables}, but must {relation} I + L + A, which is {defined}", None, line
        )
