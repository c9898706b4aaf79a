"""Many formulas on one structure, against single checks, Spot and the definitions."""

import gc
import json
import threading
import weakref
from contextlib import nullcontext
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import riata
from riata.batch import one_model
from riata.batch.job import Job
from riata.batch.rows import Problem
from riata.engines import patterns
from riata.kernels.patterns import cpu, deciding
from riata.kernels.patterns.layout import LASSO_SIZE, LOOP
from riata.models.kripke import Kripke, to_document
from riata.options import Options
from scripts.gpu_checks.patterns import problems as pattern_problems
from scripts.peers.spot import Spot
from tests.oracles import assert_right, random_text

PATTERNS = [
    "G (A -> F B)",
    "(F A -> (! B U (A | C)))",
    "G ((A & ! B) -> (C W (B | D)))",
    "((G F A & G F B) -> G F C)",
    "((G F A & (G F B & G F C)) -> F G D)",
    "(F G A | G F (B xor C))",
    "G (A -> F<=2 (B U<=1 C))",
    "(A U<=0 B)",
    "(A <-> X (B M C))",
    "(! A W (A W (! A W (A W G ! A))))",
    "F (A & G (B -> X F C))",
    "A",
]


@pytest.fixture
def at_any_size(monkeypatch):
    monkeypatch.setattr(one_model, "_fewest_sharers", lambda *_: 1)


def random_model(seed, states):
    """Mostly forward edges make many components. There are dead ends, repeats and several initial states."""
    rng = np.random.default_rng(seed)
    sources = rng.integers(states, size=int(rng.uniform(1, 2.5) * states))
    targets = (sources + rng.integers(-2, rng.integers(2, 6), len(sources))) % states
    edges = np.stack([sources, targets], axis=1)
    if seed % 2:
        edges = np.concatenate(
            [edges, np.stack([np.arange(states), (np.arange(states) + 1) % states], axis=1)]
        )
    labels = rng.random((states, 3)) < rng.choice([0.05, 0.5, 0.95], 3)
    return Kripke.from_edges(states, edges, rng.integers(states, size=rng.integers(1, 4)), labels, "pqr")


def ring(states=3000, atoms="pqrs"):
    """Too large to pack. Atom `i` labels the multiples of `i + 2`."""
    numbers = np.arange(states)
    labels = numbers[:, None] % np.arange(2, 2 + len(atoms)) == 0
    return Kripke(
        np.arange(0, 2 * states + 1, 2), (numbers[:, None] + [0, 1]).ravel() % states, [0], labels, atoms
    )


def formulas(seed, count):
    random = Random(seed)

    def instance():
        parts = {
            name: random_text(random, random.choice([1, 1, 2]), "pqrz").replace("X", "!") for name in "ABCD"
        }
        return "".join(parts.get(letter, letter) for letter in random.choice(PATTERNS))

    return [
        instance() if row % 3 else random_text(random, random.randint(1, 12), "pqr") for row in range(count)
    ]


def together(model, texts, cancel=None, **options):
    """The records by row. A row that is left for a single check has none."""
    rows = {row: Problem(row, model, text) for row, text in enumerate(texts)}
    return one_model.decide_by_model(rows, range(1, len(texts) + 1), Job(Options(**options)), cancel)


@pytest.mark.parametrize("by_atoms", [False, True])
def test_verdicts_are_those_of_the_compositional_engine(at_any_size, monkeypatch, by_atoms):
    if by_atoms:
        monkeypatch.setattr(patterns, "_BUDGET_BY_PARTS", 0)
    verdicts = []
    for seed in range(30):
        model, texts = random_model(seed, [1, 3, 9, 30, 64, 65, 130][seed % 7]), formulas(seed % 10, 45)
        document = to_document(model)
        for row, record in together(model, texts).items():
            holds = riata.check(model, texts[row], engine="compositional").holds
            assert_right(
                {"id": (seed, row), "model": document, "formula": texts[row], "holds": holds}, record
            )
            verdicts.append(holds)
    assert len(verdicts) > 1300
    assert 0.2 < np.mean(verdicts) < 0.8


@pytest.mark.skipif(not Spot.available(), reason="scripts/install_peers has not been run")
def test_verdicts_are_those_of_spot(at_any_size):
    with Spot() as spot:
        for seed in range(6):
            model, texts = random_model(seed, 300), formulas(seed, 45)
            records = together(model, texts)
            assert len(records) > 40
            for row, record in records.items():
                assert (record["verdict"] == "holds") == spot.check(model, riata.parse(texts[row]))[0], texts[
                    row
                ]


def test_a_cycle_that_misses_a_mark_is_found_out_in_later_rounds(at_any_size):
    """Each state loops, and p and q alternate along a chain, so paths see both but no cycle does."""
    edges = [(state, following) for state in range(40) for following in (state, min(state + 1, 39))]
    labels = {"p": np.arange(40) % 2 == 0, "q": np.arange(40) % 2 == 1}
    chain, looped = (Kripke.from_edges(40, each, [0], labels) for each in (edges, [*edges, (39, 38)]))
    assert together(chain, ["F G !p | F G !q"])[0]["verdict"] == "holds"
    assert together(looped, ["F G !p | F G !q"])[0]["counterexample"]["loop"] == 38


@pytest.mark.parametrize("engine", ["exact", "auto", "explicit"])
@pytest.mark.parametrize("atoms", [("p", "q", "r", "idle"), ("p", "all", "fall", "idle")])
def test_records_read_like_single_checks(engine, atoms):
    labels = ring().labels & [True, True, True, False]
    model = Kripke.from_edges(3000, [(0, 1), (1, 0), (1, 2)], [0], labels, atoms, names=map(hex, range(3000)))
    texts = ["G p", "F p", "G !idle", "G (p -> F typo)", "GFp", "Fall", "true", 'G<=2 "p"']
    records = together(model, texts, engine=engine)
    for row, text in enumerate(texts):
        single = {"id": row} | riata.check(model, text, engine=engine).to_dict()
        assert list(records[row]) == list(single)
        assert "dead end" in single["warnings"][-1]
        for key in single.keys() - {"seconds", "stage", "counterexample"}:
            assert records[row][key] == single[key], (text, key)
    assert records[0]["counterexample"]["steps"][0] == model.step(0).to_dict()


def test_lassos_are_about_as_short_as_those_of_single_checks():
    model, texts = pattern_problems("grid", 2500, 60)
    records = [record for record in together(model, texts).values() if record["counterexample"]]
    ours = [len(record["counterexample"]["steps"]) for record in records]
    singles = [len(riata.check(model, record["formula"]).counterexample.steps) for record in records]
    assert len(ours) > 20
    assert sum(ours) <= 1.2 * sum(singles)


def test_a_shape_is_translated_once(monkeypatch):
    translated, translate = [], patterns.translate
    monkeypatch.setattr(patterns, "translate", lambda *given: translated.append(0) or translate(*given))
    patterns._automaton.cache_clear()
    parts = ["p", "!q", "(p & r)", "(s -> q | p)", "true"]
    model, texts = ring(), [f"G ({first} -> F {second})" for first in parts for second in parts]
    results = list(riata.check_many((model, text) for text in texts * 8))
    assert (len(translated), {result.engine for result in results}) == (1, {"explicit"})


def test_a_file_of_rows(cli, tmp_path):
    """What is bad, long or hard goes the single way, in its place."""
    riata.convert(ring(), tmp_path / "ring.json")
    texts = ["G (p | X p)", "G (p &", "X " * 40 + "(p | !p)", "G (r -> p)", "F<=100 p"]
    rows = [{"model": "ring.json", "formula": text} for text in texts] + [
        {"model": "no.json", "formula": "p"}
    ]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    status, out, _ = cli("batch", tmp_path / "rows.jsonl")
    verdicts = [json.loads(line)["verdict"] for line in out.splitlines()]
    assert (status, verdicts) == (2, ["violated", "error", "holds", "holds", "holds", "error"])
    assert set(together(ring(), texts)) == {0, 3}


def test_small_structures_are_packed_unless_their_shapes_repeat():
    assert not together(ring(10), ["G F p"] * 100)
    assert set(together(ring(500), ["F G p", *["G F p"] * 20])) == set(range(1, 21))


def test_limits_leave_a_row_to_a_single_check():
    model, texts = ring(), ["G (r -> p)", "q U r"]
    assert set(together(model, texts)) == {0, 1}
    assert set(together(model, texts, timeout=1e-4)) == {1}
    assert set(together(model, texts, engine="auto", exact_length=3)) == {1}
    assert not together(model, texts, memory=1e-5)
    assert not together(model, texts, engine="compositional")


def test_a_lasso_with_no_room_is_left_to_a_single_check(monkeypatch):
    monkeypatch.setattr(deciding, "_POSITIONS", 0)
    model = Kripke(np.arange(3000), np.arange(1, 3000) % 2999, [0], np.ones((2999, 4), bool), "pqrs")
    assert set(together(model, ["G p", "F !p"])) == {0}


def test_cancelling_ends_the_search(monkeypatch):
    cancel, calls, decide_some = threading.Event(), [], cpu._decide_some
    monkeypatch.setattr(cpu, "_decide_some", lambda *given: calls.append(cancel.set()) or decide_some(*given))
    assert not together(ring(), ["G (r -> p)"] * 100, cancel, timeout=0.01)
    assert len(calls) == 1


def test_idle_cores_join_in_on_dear_questions(monkeypatch):
    model, texts = pattern_problems("random", 2000, 300)
    monkeypatch.setattr(deciding, "_MOST_VISITS", 10**6)
    monkeypatch.setattr(cpu, "cpu_threads", lambda: 1)
    alone, spaces, workspaces = together(model, texts), [], cpu.workspaces
    monkeypatch.setattr(cpu, "cpu_threads", lambda: 3)
    monkeypatch.setattr(cpu, "workspaces", lambda *given: spaces.append(0) or workspaces(*given))
    assert together(model, texts) == alone
    assert (len(alone), len(spaces)) == (300, 3)


def test_a_model_is_not_kept_alive():
    model = ring()
    assert together(model, ["G p"])
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None


@pytest.mark.provokes_fault
@pytest.mark.parametrize("path", [[0], [0, 5], [1]], ids=["satisfies", "no edge", "not initial"])
def test_a_wrong_lasso_is_a_fault(monkeypatch, path):
    decide = deciding.decide_on_cpu

    def damaged(structure, questions, answers, *rest):
        seconds = decide(structure, questions, answers, *rest)
        answers.lassos[: len(path)] = path
        answers.fields[0, LASSO_SIZE], answers.fields[0, LOOP] = len(path), len(path) - 1
        return seconds

    monkeypatch.setattr(deciding, "decide_on_cpu", damaged)
    broken, fine = riata.check_many([(model := ring(), "G p"), (model, "F p")])
    assert (broken.verdict, broken.line, "replay" in broken.error, fine.holds) == ("error", 1, True, True)


def test_auto_weighs_the_work_that_it_has_seen(monkeypatch):
    asked = []
    monkeypatch.setattr(deciding, "repays_gpu", lambda seconds, package: asked.append(seconds))
    monkeypatch.setattr(deciding, "_DEAR_QUESTION", 0)
    model = ring()
    for _ in range(3):
        assert together(model, ["G (r -> p)"] * 20)[0]["device"] == "cpu"
    assert len(asked) == 2
    assert 0 < asked[0] < asked[1]


@pytest.mark.parametrize(("gpu_seconds", "last"), [(0, "cuda"), (10**6, "cpu")])
def test_auto_leaves_a_gpu_that_proves_slower(monkeypatch, gpu_seconds, last):
    now = [0]

    def decide_on_gpu(structure, questions, answers, vertices, effort, _, deadline):
        now[0] += gpu_seconds
        cpu.decide_on_cpu(structure, questions, answers, vertices, effort, deadline)

    monkeypatch.setattr(deciding, "repays_gpu", lambda *_, **__: True)
    monkeypatch.setattr(deciding, "_DEAR_QUESTION", 0)
    monkeypatch.setattr(deciding, "clock", SimpleNamespace(now=lambda: now[0], paused=nullcontext))
    monkeypatch.setattr("riata.kernels.patterns.cuda.upload", lambda structure: structure)
    monkeypatch.setattr("riata.kernels.patterns.cuda.decide_on_gpu", decide_on_gpu)
    model = ring()
    assert [together(model, ["G (r -> p)"] * 20)[0]["device"] for _ in range(3)] == ["cpu", "cuda", last]


def test_a_search_that_is_cut_short_proves_nothing(at_any_size, monkeypatch):
    model, texts = random_model(1, 130), formulas(1, 45)
    whole, counts = together(model, texts), set()
    for visits in np.geomspace(1, 10**4, 60).astype(int).tolist():
        monkeypatch.setattr(deciding, "_MOST_VISITS", visits)
        records = together(model, texts)
        assert records == {row: whole[row] for row in records}
        counts.add(len(records))
    assert len(counts) > 5


def test_on_a_gpu(in_emulator):
    in_emulator("-m", "tests.batch.one_model_on_gpu")


def test_in_the_simulator(in_simulator):
    (row,) = json.loads(in_simulator("scripts/gpu_report.py", "patterns", "--json"))
    assert row["agrees"]
