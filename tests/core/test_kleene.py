"""The evaluator in three values, against the definitions on a long unrolling of the lasso."""

import random
from functools import cache

import numpy as np
import pytest

from riata.evidence.kleene import OPEN, TRUE, truth_on_path
from riata.logic.formula import CONNECTIVES, TEMPORAL, UNBOUNDED, FormulaBuilder, Node, Op, TermAtom
from riata.logic.fragments import is_true_by_form
from riata.logic.unrolling import unroll_bounds

HORIZON = 24
"""Beyond any delay of the formulas here, and a turn of the loop."""


def random_formula(rng, size):
    builder = FormulaBuilder()
    made = [builder.atom("p"), builder.atom("q"), builder.constant(rng.random() < 0.5)]
    for op in rng.choices(CONNECTIVES + TEMPORAL, k=size):
        right = rng.choice(made) if len(Node(op, 0, 0).operands) == 2 else -1
        made.append(
            builder.add(
                op, made[-1] if made[3:] else rng.choice(made), right, rng.randrange(3) * (op in UNBOUNDED)
            )
        )
    return builder.build(made[-1])


def by_definition(formula, word, loop):
    @cache
    def value(number, time):
        op, left, right, bound = formula.nodes[number]
        reach = bound if op in UNBOUNDED else HORIZON if op < Op.YESTERDAY else time
        times = (
            range(time, time + reach + 1) if op < Op.YESTERDAY else range(time, max(time - reach, 0) - 1, -1)
        )

        def a(at=time):
            return value(left, at)

        def b(at=time):
            return value(right, at)

        def until(guard, goal):
            return next((goal(at) for at in times if goal(at) or not guard(at)), False)

        return {
            Op.TRUE: lambda: True,
            Op.FALSE: lambda: False,
            Op.ATOM: lambda: word[time if time < loop else loop + (time - loop) % (len(word) - loop), left],
            Op.NOT: lambda: not a(),
            Op.AND: lambda: a() and b(),
            Op.OR: lambda: a() or b(),
            Op.XOR: lambda: a() != b(),
            Op.IFF: lambda: a() == b(),
            Op.IMPLIES: lambda: not a() or b(),
            Op.NEXT: lambda: a(time + 1),
            Op.YESTERDAY: lambda: time > 0 and a(time - 1),
            Op.WEAK_YESTERDAY: lambda: time == 0 or a(time - 1),
            Op.WEAK_UNTIL: lambda: until(a, b) or all(map(a, times)),
            Op.STRONG_RELEASE: lambda: until(b, lambda at: a(at) and b(at)),
            **dict.fromkeys([Op.EVENTUALLY, Op.ONCE], lambda: any(map(a, times))),
            **dict.fromkeys([Op.ALWAYS, Op.HISTORICALLY], lambda: all(map(a, times))),
            **dict.fromkeys([Op.UNTIL, Op.SINCE], lambda: until(a, b)),
            **dict.fromkeys(
                [Op.RELEASE, Op.TRIGGERED], lambda: not until(lambda t: not a(t), lambda t: not b(t))
            ),
        }[UNBOUNDED.get(op, op)]()

    return bool(value(formula.root, 0))


@pytest.mark.parametrize("seed", range(4))
def test_lassos_and_their_prefixes(seed):
    rng, on_prefixes = random.Random(seed), set()
    for _ in range(300):
        formula, length = random_formula(rng, rng.randint(1, 4)), rng.randint(1, 5)
        word = np.array([[rng.random() < 0.5 for _ in formula.atoms] for _ in range(length)], np.bool_)
        expected = TRUE * by_definition(formula, word, loop := rng.randrange(length))
        assert truth_on_path(formula, word, loop)[-1][0] == expected
        assert expected or not is_true_by_form(formula)
        unrolled = unroll_bounds(formula)
        columns = word[:, [formula.atoms.index(atom) for atom in unrolled.atoms]]
        assert truth_on_path(unrolled, columns, loop)[-1][0] == expected
        on_prefixes.add(value := truth_on_path(formula, word, None)[-1][0])
        assert value in (expected, OPEN) and value == truth_on_path(unrolled, columns, None)[-1][0]
    assert len(on_prefixes) == 3


def test_two_terms_with_one_text_stay_two_atoms():
    builder = FormulaBuilder()
    atoms = [builder.atom(TermAtom(*each)) for each in [("x", 5), ("x", 6), ("y", 5)]]
    formula = builder.build(builder.join(Op.AND, atoms))
    assert ([atom.term for atom in formula.atoms], len(set(formula.atoms))) == ([5, 6], 2)
