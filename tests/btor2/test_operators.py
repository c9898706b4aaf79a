"""Every operator has SMT-LIB's meaning, as Z3 gives it, in the interpreter, the circuits and `smt`."""

import itertools
import operator
import random
from functools import reduce

import pytest
import z3

from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.vectors import AndArithmetic, Arithmetic
from riata.encodings.smt import SmtTerms
from riata.system.arrays import Array
from riata.system.interpreter import Interpreter
from tests.btor2.designs import load
from tests.smv.test_encodings import run_circuit


def bits(a):
    return [z3.Extract(k, k, a) for k in range(a.size())]


def signed(a):
    return a.as_signed_long()


def overflows(operation, is_signed):
    def check(a, b):
        exact = operation(signed(a), signed(b)) if is_signed else operation(a.as_long(), b.as_long())
        low = -(2 ** (a.size() - 1)) if is_signed else 0
        return z3.BoolVal(not low <= exact < low + 2 ** a.size())

    return check


UNARY = {"not": operator.invert, "neg": operator.neg, "inc": lambda a: a + 1, "dec": lambda a: a - 1}
REDUCTIONS = {"redand": z3.BVRedAnd, "redor": z3.BVRedOr, "redxor": lambda a: reduce(operator.xor, bits(a))}
BINARY = {
    **{"and": operator.and_, "or": operator.or_, "xor": operator.xor, "xnor": lambda a, b: ~(a ^ b)},
    **{"nand": lambda a, b: ~(a & b), "nor": lambda a, b: ~(a | b), "add": operator.add, "sub": operator.sub},
    **{"mul": operator.mul, "udiv": z3.UDiv, "urem": z3.URem, "sdiv": operator.truediv, "srem": z3.SRem},
    **{"smod": operator.mod, "sll": operator.lshift, "srl": z3.LShR, "sra": operator.rshift},
    "rol": lambda a, b: z3.RotateLeft(a, b.as_long() % a.size()),
    "ror": lambda a, b: z3.RotateRight(a, b.as_long() % a.size()),
}
PREDICATES = {
    **{"eq": operator.eq, "neq": operator.ne, "ult": z3.ULT, "ulte": z3.ULE, "ugt": z3.UGT, "ugte": z3.UGE},
    **{"slt": operator.lt, "slte": operator.le, "sgt": operator.gt, "sgte": operator.ge},
    **{
        f"{sign}{name}o": overflows(getattr(operator, name), sign == "s")
        for sign in "us"
        for name in ("add", "sub", "mul")
    },
    "sdivo": lambda a, b: z3.Not(z3.BVSDivNoOverflow(a, b)),
    "udivo": lambda a, b: z3.BoolVal(False),
}


def cases(width):
    """The width of the result, the rest of the line, and its meaning. The operands have the ids 1 to 3."""
    low = width // 3
    yield from ((width, f"{op} 1", lambda a, b, f=f: f(a)) for op, f in UNARY.items())
    yield from ((1, f"{op} 1", lambda a, b, f=f: f(a)) for op, f in REDUCTIONS.items())
    yield from ((width, f"{op} 1 2", f) for op, f in BINARY.items())
    yield from ((1, f"{op} 1 2", f) for op, f in PREDICATES.items())
    yield width, "sub -1 -2", lambda a, b: ~a - ~b
    yield width, "ite -3 1 2", lambda a, b: z3.If(bits(a)[0] == 0, a, b)
    yield 2 * width, "concat 1 -2", lambda a, b: z3.Concat(a, ~b)
    yield width - low, f"slice 1 {width - 1} {low}", lambda a, b: z3.Extract(width - 1, low, a)
    yield 1, f"slice 2 {low} {low}", lambda a, b: bits(b)[low]
    for more in (0, 3):
        yield width + more, f"uext 1 {more}", lambda a, b, more=more: z3.ZeroExt(more, a)
        yield width + more, f"sext 1 {more}", lambda a, b, more=more: z3.SignExt(more, a)
    top = 2 ** (width - 1)
    constants = {"zero": 0, "one": 1, "ones": -1, f"const {top:b}": top, f"consth {2 * top - 1:X}": -1}
    for text, value in (constants | {f"constd {top}": top, f"constd -{top}": top, "constd -1": -1}).items():
        yield width, text, lambda a, b, value=value: z3.BitVecVal(value, width)
    if width == 1:
        yield 1, "implies 1 2", lambda a, b: ~a | b
        yield 1, "iff 1 2", operator.eq


def number(expression):
    value = z3.simplify(expression)
    return int(z3.is_true(value)) if z3.is_bool(value) else value.as_long()


def operand_pairs(width):
    if width <= 3:
        return list(itertools.product(range(2**width), repeat=2))
    rng, top = random.Random(width), 2 ** (width - 1)
    corners = [(top, 2 * top - 1), (top + 1, 0), (5, 0), (top + 3, width), (top + 3, width - 1), (top, top)]
    return corners + [(rng.getrandbits(width), rng.getrandbits(rng.choice([3, width]))) for _ in range(6)]


def circuit_values(model, roots, arithmetic):
    blaster = Blaster(model.system.terms, model.system.variables)
    blaster.circuit = arithmetic()
    vectors = [[value] if isinstance(value, int) else value for value in map(blaster.value, roots)]

    def evaluate(*operands):
        spelled = [[value >> k & 1 for k in range(blaster.code(n).width)] for n, value in enumerate(operands)]
        truth = run_circuit(blaster.circuit, spelled)
        return [sum(truth(bit) << k for k, bit in enumerate(vector)) for vector in vectors]

    return evaluate


@pytest.mark.parametrize("width", [1, 2, 3, 8, 33])
def test_operators_on_vectors(width):
    listed = list(cases(width))
    lines = [f"{1000 + size} sort bitvec {size}" for size in {size for size, _, _ in listed}]
    lines += [f"1 input {1000 + width}", f"2 input {1000 + width}", "3 slice 1001 1 0 0"]
    for place, (size, text, _) in enumerate(listed):
        lines.append(f"{4 + place} {text.split()[0]} {1000 + size} {text.partition(' ')[2]} r{place}")
    model = load("\n".join([*lines, ""]))
    terms, variables = model.system.terms, model.system.variables
    roots = [model.design.names[f"r{place}"] for place in range(len(listed))]
    interpreter, smt = Interpreter(terms, variables, roots), SmtTerms(terms, variables)
    circuits = [circuit_values(model, roots, arithmetic) for arithmetic in (Arithmetic, AndArithmetic)]
    expressions, texts = list(map(smt.value, roots)), [text for _, text, _ in listed]
    for pair in operand_pairs(width):
        a, b = (z3.BitVecVal(value, width) for value in pair)
        expected = [number(meaning(a, b)) for _, _, meaning in listed]
        state = [bool(value) for value in pair] if width == 1 else pair
        given = [(smt.unknown(n, "var"), smt.constant(state[n], variables[n].type)) for n in range(2)]
        interpreted = list(map(interpreter.evaluate(state).get, roots))
        solved = [number(z3.substitute(expression, *given)) for expression in expressions]
        for found in (interpreted, solved, *(evaluate(*pair) for evaluate in circuits)):
            assert dict(zip(texts, found, strict=True)) == dict(zip(texts, expected, strict=True)), pair


@pytest.mark.parametrize("size", [2, 4, 8])
def test_equal_arrays_are_equal_however_they_were_written(size):
    rng, known = random.Random(size), {}
    for _ in range(100):
        cells = [rng.randrange(2)] * size
        array = Array(size, cells[0])
        for _ in range(rng.randrange(3 * size)):
            index, element = rng.randrange(size), rng.randrange(3)
            array, cells[index] = array.write(index, element), element
        assert [array.read(index) for index in range(size)] == cells
        assert known.setdefault(tuple(cells), array) == array
    assert len(set(known.values())) == len(known) > size
