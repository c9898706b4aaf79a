"""An instruction's operands as C. A register is an unsigned variable that holds bits, even a float's."""

import re

from tests.emulator.ptx import Instruction, UnsupportedPtx

_TYPE = re.compile(r"pred|[bus](8|16|32|64)|f(32|64)")
_SPECIAL_REGISTERS = {
    "%tid.x": "position.thread",
    "%ntid.x": "position.threads",
    "%ctaid.x": "position.block",
    "%nctaid.x": "position.blocks",
    **{f"%{name}.{axis}": "0" for name in ("tid", "ctaid") for axis in "yz"},
    **{f"%{name}.{axis}": "1" for name in ("ntid", "nctaid") for axis in "yz"},
    "%laneid": "LANE",
    "%lanemask_eq": "(1u << LANE)",
    "%lanemask_lt": "low_bits(LANE)",
    "%lanemask_le": "low_bits(LANE + 1)",
    "%lanemask_gt": "~low_bits(LANE + 1)",
    "%lanemask_ge": "~low_bits(LANE)",
    "WARP_SZ": "WARP",
}


def width(kind: str) -> int:
    return 1 if kind == "pred" else int(kind[1:])


def c_type(kind: str) -> str:
    """The type in which C computes with values of a PTX type."""
    if kind[0] in "pf":
        return {"pred": "bool", "f32": "float", "f64": "double"}[kind]
    return f"{'int' if kind[0] == 's' else 'uint'}{kind[1:]}_t"


def bits_type(kind: str) -> str:
    return "bool" if kind == "pred" else f"uint{kind[1:]}_t"


def c_name(name: str) -> str:
    return "v_" + name.replace("%", "r_")


def bits(operand: str) -> str:
    if operand in _SPECIAL_REGISTERS:
        return _SPECIAL_REGISTERS[operand]
    if operand.startswith("!"):
        return f"!{bits(operand[1:])}"
    if re.fullmatch(r"0[fFdD][0-9a-fA-F]+", operand):
        return f"0x{operand[2:]}ull"
    if re.fullmatch(r"-?(0x[0-9a-fA-F]+|\d+)U?", operand):
        return f"({operand.removesuffix('U')}ull)"
    if re.fullmatch(r"[%$\w]+", operand):
        return c_name(operand)
    if found := re.fullmatch(r"generic\((.*)\)", operand):
        return bits(found[1])
    if found := re.fullmatch(r"(.+?)\s*\+\s*(.+)", operand):
        return f"({bits(found[1])} + {bits(found[2])})"
    raise UnsupportedPtx(f"the operand `{operand}`")


def read(operand: str, kind: str) -> str:
    return f"as_{kind}({bits(operand)})" if kind[0] == "f" else f"(({c_type(kind)}){bits(operand)})"


def write(operand: str, kind: str, value: str) -> str:
    """A signed value is extended to the width of its register."""
    if operand == "_":
        return f"(void)({value});"
    return f"{bits(operand)} = {f'{kind}_bits' if kind[0] == 'f' else f'({c_type(kind)})'}({value});"


class Operation:
    """An instruction on its way to C. `operation[n]` is its nth operand, as a value of its type.

    A rule must `take` every modifier that it honours. One that is left over is an error, never ignored.
    """

    def __init__(self, instruction: Instruction) -> None:
        self.opcode, self.operands, self.line = instruction.opcode, instruction.operands, instruction.line
        self.types = [each for each in instruction.modifiers if _TYPE.fullmatch(each)]
        self.modifiers = [each for each in instruction.modifiers if each not in self.types]
        self.type = self.types[-1] if self.types else "b32"
        self.width, self.is_signed, self.is_float = width(self.type), self.type[0] == "s", self.type[0] == "f"

    def __getitem__(self, index: int) -> str:
        return self.read(index, self.type)

    def read(self, index: int, kind: str) -> str:
        return read(self.operands[index], kind)

    def wrapping(self, index: int) -> str:
        """The operand in a type whose arithmetic is defined on overflow."""
        return self[index] if self.is_float else f"(uint64_t){self[index]}"

    def result(self, value: str, kind: str | None = None, flag: str | None = None) -> str:
        """Assign to the first operand. Where that is a pair `d|p`, the predicate gets `flag`."""
        target, _, predicate = self.operands[0].partition("|")
        if predicate and flag is None:
            raise UnsupportedPtx("a second result")
        return write(target, kind or self.type, value) + (write(predicate, "pred", flag) if predicate else "")

    def take(self, *choices: str) -> str | None:
        """The first of these modifiers that is present. All of them count as honoured."""
        present = [each for each in self.modifiers if each in choices]
        self.modifiers = [each for each in self.modifiers if each not in choices]
        return present[0] if present else None

    def choose(self, meanings: dict[str, str]) -> str:
        if (modifier := self.take(*meanings)) is None:
            raise UnsupportedPtx(f"a mode other than {', '.join(meanings)}")
        return meanings[modifier]
