import itertools

import numpy as np
import pytest

import riata
from riata.errors import LimitReached
from riata.logic.translation import translate
from riata.runtime.deadline import Deadline


def automaton(text, alphabet=None, deadline=None, memory=2**30):
    formula = riata.parse(text)
    every_letter = itertools.product([False, True], repeat=len(formula.atoms))
    letters = np.array(list(every_letter) if alphabet is None else alphabet, bool)
    return translate(formula, letters, deadline or Deadline(), memory)


@pytest.mark.parametrize(
    ("text", "states", "marks", "strength"),
    [
        ("a & !a", 0, 0, "empty"),
        ("G a & F !a", 0, 0, "empty"),
        ("G F a & F G !a", 0, 0, "empty"),
        ("F !a", 2, 0, "terminal"),
        ("a U (b U c)", 3, 0, "terminal"),
        ("F a | F b | F F c", 2, 0, "terminal"),
        ("G a & G b", 1, 0, "weak"),
        ("!G (a -> F b)", 2, 0, "weak"),
        ("F G a & X F G b", 2, 0, "weak"),
        ("G F G F a", 1, 1, "general"),
        ("G F a & G F b & G X F c", 2, 3, "general"),
        ("G (a -> F b)", 2, 1, "general"),
        ("!(G F a -> G F b)", 2, 1, "general"),
        ("(G F a -> G F b) & (G F c -> G F d) & (G F e -> G F f)", 9, 3, "general"),
    ],
)
def test_automata_are_small_and_classified(text, states, marks, strength):
    found = automaton(text)
    assert (len(found.transitions), found.marks, found.strength) == (states, marks, strength)


def test_until_is_deterministic():
    found = automaton("a U b")
    first, second = found.transitions[found.initial]
    assert not first.letters & second.letters


def test_letters_that_the_model_lacks_are_not_provided_for():
    assert automaton("F (a & b)", [[1, 0], [0, 1]]).strength == "empty"
    assert len(automaton("G (a -> X X X X b)", [[0, 0], [0, 1]]).transitions) == 1


def test_many_recurrences_make_one_transition():
    letters = np.random.default_rng(0).random((2000, 200)) < 0.5
    found = automaton(" & ".join(f"G F p{number}" for number in range(200)), letters)
    assert ([len(row) for row in found.transitions], found.marks) == ([1], 200)


def test_limits_end_an_exponential_translation():
    text = "G (a <-> " + "X " * 40 + "b)"
    with pytest.raises(LimitReached, match="time limit"):
        automaton(text, deadline=Deadline(0.05))
    with pytest.raises(LimitReached, match="memory limit"):
        automaton(text, memory=2**22)
