"""Reads the PTX that NVIDIA's compilers print. It trusts the text, which ptxas has assembled already."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple


class UnsupportedPtx(Exception):
    pass


class Instruction(NamedTuple):
    line: int
    guard: str | None
    opcode: str
    modifiers: list[str]
    operands: list[str]


class Label(NamedTuple):
    name: str


class Brace(NamedTuple):
    text: str


class Declaration(NamedTuple):
    """A register, a parameter or a variable. `size` and `alignment` are in bytes."""

    space: str
    type: str
    name: str
    size: int
    alignment: int
    values: list[str]


Statement = Instruction | Label | Brace | Declaration


@dataclass
class Function:
    name: str
    is_kernel: bool
    parameters: list[Declaration]
    """A device function's results come first."""
    body: list[Statement] = field(default_factory=list)
    branch_targets: dict[str, list[str]] = field(default_factory=dict)


class Module(NamedTuple):
    variables: list[Declaration]
    functions: list[Function]


_IGNORED = re.compile(r"//.*|^\s*\.(?:version|target|address_size|file|loc)\b.*", re.MULTILINE)
_PIECE = re.compile(
    r"""\s*(?:
        (?P<brace>[{}])
      | (?P<head>[.\w\s]*\.(?:entry|func)\b[^{;]*)(?P<prototype>;)?
      | (?P<table>[$\w]+)\s*:\s*\.branchtargets(?P<targets>[^;]*);
      | (?P<label>[$\w]+)\s*:(?!:)
      | (?P<statement>[^;]+);
    )""",
    re.VERBOSE,
)
_DECLARATION = re.compile(
    r"\.(?P<space>reg|param|global|const|shared|local)\s*(?:\.align\s+(?P<alignment>\d+)\s*)?"
    r"\.(?P<type>pred|[busf]\d+)\s*(?:\.ptr\s*(?:\.global\s*)?(?:\.align\s+\d+)?)?\s*(?P<names>[^=]+)"
    r"(?:=(?P<values>.*))?",
    re.DOTALL,
)
_INSTRUCTION = re.compile(r"(?:@(\S+)\s+)?([\w.:]+)\s*(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|[^,\s][^,]*")


def parse(text: str) -> Module:
    text = _IGNORED.sub(lambda found: "\n" * found[0].count("\n"), text).rstrip("\0 \n\t")
    module, depth, line = Module([], []), 0, 1
    for piece in _PIECE.finditer(text):
        line += piece[0].count("\n")
        body = module.functions[-1].body if depth else module.variables
        if piece["brace"]:
            depth += 1 if piece["brace"] == "{" else -1
            module.functions[-1].body.append(Brace(piece["brace"]))
        elif piece["head"]:
            if not piece["prototype"]:
                module.functions.append(_function(piece["head"]))
        elif piece["table"]:
            module.functions[-1].branch_targets[piece["table"]] = elements(piece["targets"])
        elif piece["label"]:
            body.append(Label(piece["label"]))
        elif not piece["statement"].startswith("."):
            guard, name, operands = _INSTRUCTION.fullmatch(piece["statement"]).groups()
            opcode, *modifiers = name.split(".")
            operands = [operand.strip() for operand in _OPERAND.findall(operands)]
            body.append(Instruction(line, guard, opcode, modifiers, operands))
        elif not piece["statement"].startswith(".pragma"):
            body.extend(_declarations(piece["statement"]))
    return module


def elements(listed: str) -> list[str]:
    """Those of a vector, a list of arguments or an initial value. Anything else is its own one element."""
    return [element.strip() for element in listed.strip("{}() \n\t").split(",") if element.strip()]


def _function(head: str) -> Function:
    name = re.search(r"\.(?:entry|func)\s*(?:\([^)]*\))?\s*([$\w]+)", head)[1]
    listed = [element for group in re.findall(r"\([^)]*\)", head) for element in elements(group)]
    return Function(name, ".entry" in head, [each for text in listed for each in _declarations(text)])


def _declarations(text: str) -> list[Declaration]:
    found = _DECLARATION.search(text)
    if not found or "[]" in found["names"]:
        raise UnsupportedPtx(f"the declaration `{text}`")
    width = 1 if found["type"] == "pred" else int(found["type"][1:]) // 8
    alignment, values = int(found["alignment"] or width), elements(found["values"] or "")
    declared = []
    for each in elements(found["names"]):
        name, count, length = re.fullmatch(r"([%$\w]+)(?:<(\d+)>)?(?:\[(\d+)\])?", each).groups()
        for numbered in [f"{name}{number}" for number in range(int(count))] if count else [name]:
            size = width * int(length or 1)
            declared.append(Declaration(found["space"], found["type"], numbered, size, alignment, values))
    return declared
