"""Simplification and the monitor. No check of a proof covers them, so they face the symbolic tableau here."""

import os
from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import pytest

import riata
from riata.encodings import monitors
from riata.engines.bdd import engine as bdd
from riata.engines.circuits import walk
from riata.engines.protocol import CircuitProblem, Outcome, SystemProblem
from riata.errors import InternalError, LimitReached
from riata.evidence.words import replay
from riata.logic.formula import FormulaBuilder, Op
from riata.logic.printer import format_formula
from riata.models.unconstrained import Unconstrained, Word
from riata.options import Options
from riata.portfolio import checking, circuits, satisfiability
from riata.registry import find_engine
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system.propositions import with_atom_terms
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN
from tests.circuits.random_circuits import holds, random_circuit, refutes

ROUNDS = int(os.environ.get("RIATA_FUZZ_ROUNDS", "1"))
SMALL = Options(memory=0.02)
UNARY = [Op.NOT, Op.NEXT, Op.EVENTUALLY, Op.ALWAYS] * 2
UNARY += [Op.YESTERDAY, Op.WEAK_YESTERDAY, Op.ONCE, Op.HISTORICALLY]
BINARY = [Op.AND, Op.AND, Op.OR, Op.OR, Op.IFF, Op.XOR, Op.IMPLIES, Op.SINCE, Op.TRIGGERED]
BINARY += [Op.UNTIL, Op.RELEASE, Op.WEAK_UNTIL, Op.STRONG_RELEASE]


def random_formula(random):
    """A conjunction whose parts share subformulas, so that about half are unsatisfiable."""
    builder = FormulaBuilder()
    nodes = [*map(builder.atom, "abab"), builder.constant(random.random() < 0.5)]
    for _ in range(random.randint(4, 16)):
        op = random.choice(random.choice([UNARY, BINARY]))
        nodes.append(builder.add(op, *random.choices(nodes[-7:], k=1 + (op in BINARY))))
    parts = [builder.add(random.choice(UNARY), node) for node in random.sample(nodes[-8:], 3)]
    return builder.build(builder.join(Op.AND, parts))


def is_satisfiable(formula):
    system = System(variables=[Variable(name, BOOLEAN) for name in "ab"])
    negation = with_atom_terms(formula.negated(), [system.read("ab".index(atom)) for atom in formula.atoms])
    return not bdd.decide(SystemProblem(system, negation, "LTL"), SMALL, Deadline(60)).holds


def decide(formula, engine="exact"):
    formula = riata.parse(formula) if isinstance(formula, str) else formula
    model = Unconstrained()
    return checking.check(model, model.refuting(formula), Options(engine=engine), Deadline(120))


def counter(bits):
    """Its only run counts in binary."""
    lower = [" & ".join(["true", *(f"b{k}" for k in range(bit))]) for bit in range(bits)]
    return " & ".join(f"!b{bit} & G (X b{bit} <-> (b{bit} xor ({lower[bit]})))" for bit in range(bits))


def test_verdicts_are_those_of_the_symbolic_tableau(monkeypatch):
    def in_this_process(problem, name, options, deadline):
        return resolve(find_engine(name, "circuit", "justice").function)(problem, options, deadline)

    monkeypatch.setattr(circuits, "solve", in_this_process)
    random, seen = Random(1), Counter()
    for _ in range(200 * ROUNDS):
        result = decide(formula := random_formula(random), "ic3")
        assert result.exact and result.holds != is_satisfiable(formula), format_formula(formula)
        seen[result.engine, result.holds] += 1
    assert len(seen) == 4 and min(seen.values()) > 8


@pytest.mark.parametrize("engine", ["exact", "bdd", "ic3", "explicit", "bmc"])
def test_each_engine_takes_the_monitor(engine):
    witness = decide(counter(4), engine).counterexample
    values = [sum(2 ** int(label[1:]) for label in step.labels) for step in witness.steps]
    assert (values, witness.loop) == (list(range(16)), 0)
    assert engine == "bmc" or decide(counter(4) + " & F G b3", engine).holds


def test_an_engine_for_graphs_is_refused():
    assert "needs a model" in decide("G F p & G F !p", "compositional").reason


def test_a_run_of_many_steps_is_walked():
    result = decide(counter(14) + " & G F (b13 & b0)")
    assert len(result.counterexample.steps) == 2**14
    assert result.counterexample.steps[0b10010].labels == ("b1", "b4")


@pytest.mark.parametrize("steps", [3, 4, 5, 6])
def test_steps_past_the_window_are_promised(monkeypatch, steps):
    monkeypatch.setattr(monitors, "_WIDEST_WINDOW", 4)
    assert decide(f"G (p <-> X !p) & p & {'X ' * steps}p", "ic3").holds == bool(steps % 2)


@pytest.mark.parametrize("delay", [199, 200])
def test_a_long_deadline_against_a_long_delay(delay):
    result = decide(f"G (req -> F[0..200] ack) & G F req & G (req -> G[0..{delay}] !ack)")
    assert result.exact and result.holds == (delay == 200)


def test_depth_costs_no_stack():
    assert decide("X " * 5000 + "p | " + "X " * 5000 + "!p | F G q").engine == "rewriting"
    assert not decide("(p & !X p) | " + "Y O " * 2000 + "!p").holds


def test_walks_agree_with_brute_force():
    seen = Counter()
    for seed in range(100 * ROUNDS):
        aig, outcome = random_circuit(seed, justice=True, reset_functions=False), None
        aig = aig.with_justice(np.append(aig.justice[0], np.int32(1)))
        with suppress(LimitReached):
            outcome = walk.decide(CircuitProblem(aig), Options(), Deadline(60))
        assert outcome is None or refutes(aig, outcome.evidence), seed
        seen[holds(aig), outcome is None] += 1
    assert seen[True, True] > 10 and seen[False, False] > 10 * max(1, seen[False, True])


def test_a_witness_is_shown_with_its_shortest_loop():
    model, letters = Unconstrained(), np.array([[1], [0], [1], [0], [1], [0], [1]], bool)
    shown = replay(model, model.refuting(riata.parse("G F p")), Word(letters, 3), Options(), Deadline())
    assert ([step.labels for step in shown.steps], shown.loop) == ([("p",), ()], 0)


@pytest.mark.parametrize("word", [Word(np.array([[True], [False]]), 1), Word(np.array([[True]]), 1)])
@pytest.mark.provokes_fault
def test_a_wrong_witness_is_a_fault(monkeypatch, word):
    monkeypatch.setattr(satisfiability, "solve", lambda *_: Outcome(False, word))
    with pytest.raises(InternalError):
        decide("G F p")
