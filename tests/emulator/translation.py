"""Turns a PTX module with one kernel into C that defines a `Kernel` of driver/kernel.h.

A PTX function becomes a C function that one thread runs from start to end, with a `goto` for each branch.
"""

import re
from collections.abc import Iterable, Iterator

from tests.emulator import ptx
from tests.emulator.instructions import to_c
from tests.emulator.operands import bits, bits_type, c_name
from tests.emulator.ptx import Brace, Declaration, Function, Instruction, Label, Statement, UnsupportedPtx
from tests.emulator.ranking import rank

_BRANCHES = ("bra", "brx", "ret", "exit")
_LEAST_STACK = 2**14


def translate(text: str, most_threads: int) -> str:
    module = ptx.parse(text)
    (kernel,) = (function for function in module.functions if function.is_kernel)
    declared = [each for function in module.functions for each in function.body if type(each) is Declaration]
    variables = module.variables + [each for each in declared if each.space not in ("reg", "param")]
    shared, shared_bytes = _lay_out(each for each in variables if each.space == "shared")
    local, local_bytes = _lay_out(each for each in variables if each.space == "local")
    parameters, _ = _lay_out(kernel.parameters)

    lines, rows = ['#include "operations.h"'], []
    lines += [f"#define {c_name(each.name)} VARIABLE({number})" for number, each in enumerate(variables)]
    for number, each in enumerate(variables):
        if each.space in ("shared", "local"):
            rows.append(f"{{{each.space.upper()}, {each.size}, {(shared | local)[each.name]}}}")
        else:
            cell, values = bits_type(each.type), ", ".join(map(bits, each.values)) or "0"
            lines.append(f"static {cell} contents_{number}[{each.size} / sizeof({cell})] = {{{values}}};")
            rows.append(f"{{{each.space.upper()}, {each.size}, 0, contents_{number}}}")
    lines += [f"{_head(function)};" for function in module.functions]
    # Device functions get the lower ranks, so that lanes inside a call catch up with those that skipped it.
    instructions_in: list[int] = []
    for function in sorted(module.functions, key=lambda function: function.is_kernel):
        lines.append(f"{_head(function)} {{")
        if function.is_kernel:
            lines += [f"char *{c_name(name)} = parameters + {offset};" for name, offset in parameters.items()]
        lines += [*_body(function, instructions_in), "}"]

    fields = {
        "name": f'"{_python_name(kernel.name)}"',
        "symbol": f'"{kernel.name}"',
        "run": c_name(kernel.name),
        "parameter_count": len(parameters),
        "parameter_offsets": _array("uint32_t", parameters.values()),
        "parameter_sizes": _array("uint32_t", (each.size for each in kernel.parameters)),
        "variable_count": len(variables),
        "variables": _array("Variable", rows),
        "shared_bytes": shared_bytes,
        "local_bytes": local_bytes,
        "stack_bytes": _LEAST_STACK + 16 * len(declared),
        "most_threads": most_threads,
        "instructions_in": _array("uint32_t", instructions_in),
    }
    lines += ["Kernel translated = {", *(f".{name} = {value}," for name, value in fields.items()), "};"]
    return "\n".join(lines)


def _python_name(symbol: str) -> str:
    """Numba mangles a function's name as C++ does, with the length of each part before it."""
    name, rest = symbol, symbol.removeprefix("_ZN")
    while found := re.match(r"\d+", rest):
        end = found.end() + int(found[0])
        name, rest = rest[found.end() : end], rest[end:]
    return name


def _array(kind: str, values: Iterable[object]) -> str:
    return f"(const {kind}[]){{{', '.join(map(str, values))}}}"


def _lay_out(declarations: Iterable[Declaration]) -> tuple[dict[str, int], int]:
    offsets, end = {}, 0
    for each in declarations:
        offsets[each.name] = end + -end % each.alignment
        end = offsets[each.name] + each.size
    return offsets, end


def _head(function: Function) -> str:
    names = ["parameters"] if function.is_kernel else [c_name(each.name) for each in function.parameters]
    return f"static void {c_name(function.name)}({', '.join(f'char *{name}' for name in names)})"


def _basic_blocks(function: Function) -> list[list[Statement]]:
    blocks: list[list[Statement]] = [[]]
    for statement in function.body[1:-1]:
        if type(statement) is Label and blocks[-1]:
            blocks.append([])
        blocks[-1].append(statement)
        if type(statement) is Instruction and statement.opcode in _BRANCHES:
            blocks.append([])
    return blocks


def _body(function: Function, instructions_in: list[int]) -> Iterator[str]:
    """Also appends the size of each of the function's blocks to `instructions_in`, by rank."""
    blocks = _basic_blocks(function)
    labelled = {
        each.name: index for index, block in enumerate(blocks) for each in block if type(each) is Label
    }

    def targets(branch: Instruction) -> list[int]:
        if branch.opcode == "brx":
            return [labelled[name] for name in function.branch_targets[branch.operands[1]]]
        return [labelled[name] for name in branch.operands]

    def falls_through(index: int) -> bool:
        return index + 1 < len(blocks) and not (branches[index] and branches[index].guard is None)

    branches = [
        block[-1] if block and type(block[-1]) is Instruction and block[-1].opcode in _BRANCHES else None
        for block in blocks
    ]
    ranking = rank(
        [
            (targets(branch) if branch else []) + [index + 1] * falls_through(index)
            for index, branch in enumerate(branches)
        ]
    )
    first_rank = len(instructions_in)
    instructions_in += [0] * ranking.count

    def jump(source: int, target: int) -> str:
        back = ranking.back_edges.get((source, target))
        return ("" if back is None else f"VISIT({first_rank + back}); ") + f"goto block_{target};"

    def meaning(instruction: Instruction, index: int) -> str:
        if instruction.opcode == "bra":
            return jump(index, *targets(instruction))
        if instruction.opcode == "brx":
            cases = (f"case {case}: {jump(index, each)}" for case, each in enumerate(targets(instruction)))
            return (
                f"switch ({bits(instruction.operands[0])}) {{ {' '.join(cases)} }} trap({instruction.line});"
            )
        if instruction.opcode == "ret" or (instruction.opcode == "exit" and function.is_kernel):
            return "return;"
        return _call(instruction) if instruction.opcode == "call" else to_c(instruction)

    for index, block in enumerate(blocks):
        yield f"block_{index}:;"
        if index in ranking.blocks:
            own_rank = first_rank + ranking.blocks[index]
            instructions_in[own_rank] = sum(type(each) is Instruction for each in block)
            yield f"VISIT({own_rank});"
        for each in block:
            if type(each) is Brace:
                yield each.text
            elif type(each) is Declaration and each.space == "reg":
                yield f"{bits_type(each.type)} {c_name(each.name)};"
            elif type(each) is Declaration and each.space == "param":
                yield f"_Alignas(16) char {c_name(each.name)}[{each.size}];"
            elif type(each) is Instruction:
                try:
                    yield f"{f'if ({bits(each.guard)}) ' if each.guard else ''}{{ {meaning(each, index)} }}"
                except UnsupportedPtx as error:
                    name = ".".join([each.opcode, *each.modifiers])
                    raise UnsupportedPtx(f"{name} on line {each.line}: {error}") from None
        if (index, index + 1) in ranking.back_edges and falls_through(index):
            yield jump(index, index + 1)


def _call(instruction: Instruction) -> str:
    """`call (results), name, (arguments)`, where either list may be missing."""
    lists = [ptx.elements(each) for each in instruction.operands if each.startswith("(")]
    name, *prototype = (each for each in instruction.operands if not each.startswith("("))
    if prototype:
        raise UnsupportedPtx("an indirect call")
    return f"{c_name(name)}({', '.join(c_name(each) for listed in lists for each in listed)});"
