"""Reordering, chaining and backward search change no answer. Here the BDDs are in the test's own process."""

import random

import pytest
from oxidd.bcdd import BCDDManager

import riata
from riata.encodings.bdd import reordering
from riata.encodings.bdd.sifting import sifted
from riata.engines.bdd import engine, machine
from riata.engines.bdd.enumeration import count
from riata.engines.protocol import SystemProblem
from riata.evidence.replay import replay
from riata.runtime.deadline import Deadline
from tests.smv import random_models as generate

OPTIONS = riata.Options(memory=0.25)


def verdicts(model, decide, kept):
    found = []
    for prop in model.properties(OPTIONS):
        outcome = decide(
            SystemProblem(model.system, prop.formula, prop.logic, kept=kept), OPTIONS, Deadline()
        )
        if not outcome.holds:
            replay(model, prop, outcome.evidence, OPTIONS, Deadline())
        found.append(outcome.holds)
    return found


def counts(model, kept):
    return count(SystemProblem(model.system, riata.parse("true"), "INVAR", kept=kept), OPTIONS, Deadline())


@pytest.mark.parametrize("seed", range(20))
def test_sifting_reports_the_true_size_of_its_order(seed):
    rng, manager = random.Random(seed), BCDDManager(100_000, 1024, 1)
    pool = [manager.var(index) for index in manager.add_vars(14)]
    for _ in range(40):
        a, b, c = (rng.choice(pool) for _ in range(3))
        pool.append(rng.choice([a ^ b, a & ~b, a.ite(b, c)]))
    roots, pairs = pool[-5:], [index // 2 for index in range(14)]
    del pool, a, b, c
    manager.gc()
    size = manager.num_inner_nodes() + 1
    order, before, after = sifted(manager, roots, [pairs], 60, Deadline())
    manager.set_var_order(order)
    manager.gc()
    assert (before, after) == (size, manager.num_inner_nodes() + 1)
    assert after <= before
    assert all(first + 1 == second for first, second in zip(order[::2], order[1::2], strict=True))


def test_a_bad_order_is_repaired(smv, monkeypatch):
    monkeypatch.setattr(reordering, "_LARGE_NODES", 1000)
    shifts = "".join(
        f"init({v}[{k}]) := FALSE; next({v}[{k}]) := {f'{v}[{k - 1}]' if k else 'i'};"
        for v in "pq"
        for k in range(16)
    )
    arrays = "p : array 0..15 of boolean; q : array 0..15 of boolean;"
    model, kept = smv(f"MODULE main IVAR i : boolean; VAR {arrays} ASSIGN {shifts}"), {}
    assert counts(model, kept) == riata.ModelInfo(2**16, 2**17, 0)
    assert kept["machine"].search.reached.node_count() < 2**13  # the declared order needs 3 * 2**16


@pytest.mark.parametrize("seed", range(12))
def test_any_order_at_any_moment_and_either_direction(smv, seed, monkeypatch):
    rng = random.Random(seed)
    model = smv(generate.program(rng) + generate.specifications(rng, 6))
    expected, size = verdicts(model, engine.decide, {}), counts(model, {})
    assert verdicts(model, engine.decide_backwards, {}) == expected

    def shuffle(self, *_):
        self._manager.set_var_order(rng.sample(range(len(self.keys)), len(self.keys)))

    monkeypatch.setattr(reordering.Reordering, "is_due", lambda *_: rng.random() < 0.02)
    monkeypatch.setattr(reordering.Reordering, "improve", shuffle)
    assert (verdicts(model, engine.decide, kept := {}), counts(model, kept)) == (expected, size)


def asynchronous(rng, style):
    """Bits that set each other, as processes, as one disjunction, or as gates that may wait."""
    names = [f"b{k}" for k in range(12)]
    values = {
        n: f"({rng.choice(names)} {rng.choice('&&|')} {rng.choice(['!', '', ''])}{rng.choice(names)})"
        for n in names
    }
    text = f"MODULE main VAR {' '.join(f'{name} : boolean;' for name in names)}\n"
    text += f"INIT {' & '.join('!' * (rng.random() < 0.8) + name for name in names)}\n"
    text += "".join(f"INVARSPEC !({' & '.join(rng.sample(names, 2))})\n" for _ in range(3))
    text += f"SPEC AG !({names[0]} & {names[1]}) SPEC AG EF {names[2]}\n"
    if style == "gates":
        return text + "".join(
            f"ASSIGN next({name}) := {name} union {value};\n" for name, value in values.items()
        )
    if style == "processes":
        text += "".join(f"VAR p{name} : process m({name}, {value});\n" for name, value in values.items())
        return text + "MODULE m(own, value) ASSIGN next(own) := value;"
    frames = {
        name: " & ".join(f"next({other}) = {other}" for other in names if other != name) for name in names
    }
    return (
        text
        + "TRANS "
        + " | ".join(f"({n} != {v} & next({n}) = {v} & {frames[n]})" for n, v in values.items())
    )


@pytest.mark.parametrize("style", ["processes", "disjunction", "gates"])
@pytest.mark.parametrize("seed", range(5))
def test_chaining_reaches_what_breadth_first_search_does(smv, style, seed, monkeypatch):
    model = smv(asynchronous(random.Random(seed), style))
    monkeypatch.setattr("riata.encodings.bdd.events._WINDOW_BITS", 3)
    monkeypatch.setattr(machine, "_CHAINING_NODES", 10**12)
    expected = verdicts(model, engine.decide, plain := {})
    monkeypatch.setattr(machine, "_CHAINING_NODES", -1)
    assert verdicts(model, engine.decide, chained := {}) == expected
    assert chained["machine"].events

    def sizes(kept):
        own = kept["machine"]
        return [
            own.space.count(states, own.relation.states) for states in (own.search.complete(), own.dead_ends)
        ]

    assert sizes(chained) == sizes(plain)


def test_too_many_levels_are_named_as_the_cause(smv):
    with pytest.raises(riata.LimitReached, match="507,904 levels, and the limit is 500,000"):
        riata.info(smv("MODULE main VAR w : array 1..62 of word[4096];"))
