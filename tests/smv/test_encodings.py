"""The interpreter, the circuits and Z3 give each random expression the same value, or the same failure."""

import random

import pytest
import z3

from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.failures import failure_literals
from riata.encodings.smt import SmtTerms
from riata.system.interpreter import Failure, Interpreter
from riata.system.propositions import atom_terms
from tests.smv import random_models as generate


def run_circuit(circuit, spelled):
    values = [False]
    for node, gate in enumerate(circuit.gates[1:], 1):
        if gate:
            test, then, otherwise = (values[literal >> 1] ^ (literal & 1) for literal in gate)
            values.append(then if test else otherwise)
        else:
            values.append(spelled[circuit.leaves[node].variable][circuit.leaves[node].position])
    return lambda literal: bool(values[literal >> 1] ^ (literal & 1))


@pytest.mark.parametrize("seed", range(6))
def test_three_meanings_agree(smv, seed, monkeypatch):
    monkeypatch.setattr("riata.frontends.smv.reader.require_defined", lambda *_: None)
    rng = random.Random(seed)
    model = smv(
        generate.EXPRESSION_MODEL + "".join(f"INVARSPEC {generate.truth(rng, 3)}\n" for _ in range(30))
    )
    roots, variables = [atom_terms(spec.formula)[0] for spec in model._specifications], model.system.variables
    blaster, smt = Blaster(model.system.terms, variables), SmtTerms(model.system.terms, variables)
    literals, fails = list(map(blaster.value, roots)), failure_literals(blaster, roots)
    expressions = [(smt.value(root), smt.failures([root])[root]) for root in roots]
    interpreter, codes, seen = (
        Interpreter(model.system.terms, variables, roots),
        list(map(blaster.code, range(6))),
        set(),
    )
    for _ in range(25):
        spelled, state = zip(
            *(_random_value(rng, *pair) for pair in zip(variables, codes, strict=True)), strict=True
        )
        values, circuit = interpreter.evaluate(state), run_circuit(blaster.circuit, spelled)
        pairs = [
            (smt.unknown(n, "var"), smt.constant(value, variables[n].type)) for n, value in enumerate(state)
        ]
        for root, literal, both in zip(roots, literals, expressions, strict=True):
            expected = None if isinstance(values[root], Failure) else values[root]
            truth, failure = (z3.is_true(z3.simplify(z3.substitute(e, *pairs))) for e in both)
            assert (None if circuit(fails[root]) else circuit(literal)) == expected
            assert (None if failure else truth) == expected
            seen.add(expected)
    assert seen == {True, False, None}


def _random_value(rng, variable, code):
    while True:
        bits = [rng.randrange(2) for _ in range(code.width)]
        is_listed = code.table is None or sum(bit << k for k, bit in enumerate(bits)) < len(code.table)
        if is_listed and variable.admits(code.decode(bits)):
            return bits, code.decode(bits)
