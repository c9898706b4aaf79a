"""The explicit engine on transition systems, beside BDDs and on models whose answers are plain."""

import random

import pytest

import riata
from riata.engines.states.space import Space
from riata.kernels.spaces import cpu, emptiness
from riata.portfolio import execution, workers
from riata.runtime.deadline import Deadline
from scripts.gpu_checks.spaces import processes
from tests.smv import random_models as generate


def explicit(model, formula=None, **options):
    (result,) = riata.check_all(model, formula and [formula], engine="explicit", **options)
    return result


def explored(system):
    return Space(system, riata.Options(), Deadline()).search.run(riata.Options(), Deadline())


def kinds_of(result):
    """Either engine may name any of the states that a warning is about."""
    return [
        (warning[:12], warning.rpartition(" more)")[0][-9:], warning[-20:]) for warning in result.warnings
    ]


@pytest.mark.parametrize("seed", range(25))
def test_states_verdicts_and_warnings_are_those_of_bdds(smv, seed):
    rng = random.Random(seed)
    model = smv(generate.program(rng) + generate.specifications(rng, 6))
    assert explored(model.system).states == riata.info(model).states
    found, expected = (riata.check_all(model, engine=name, jobs=1) for name in ("explicit", "bdd"))
    for ours, theirs in zip(found, expected, strict=True):
        if ours.exact or ours.logic != "CTL":
            assert (ours.verdict, kinds_of(ours)) == (theirs.verdict, kinds_of(theirs)), ours.formula
        if ours.logic == "INVAR" and not ours.holds:
            assert len(ours.counterexample.steps) == len(theirs.counterexample.steps)


@pytest.mark.parametrize("seed", range(20))
def test_values_of_every_type_are_written_back(smv, seed):
    rng = random.Random(seed)
    text = f"""MODULE main
        IVAR i : 3..5; j : -300..300; v : signed word[2];
        VAR x : -5..6; y : 3..9; z : {{-2, 0, 7}}; u : unsigned word[3]; s : signed word[3]; m : {{k, 2, -1}};
        ASSIGN init(x) := -5..-4; init(y) := 3; init(z) := {{-2, 7}}; init(u) := 0ud3_1; init(m) := k;
            next(x) := y = 9 & j > {rng.randrange(-300, 300)} ? j mod 6 : (x + i) mod {rng.randrange(2, 7)};
            next(y) := case y < 9 : {{y, y + 1}}; x > 0 : i union {rng.randrange(6, 9)}..8; TRUE : 3; esac;
            next(z) := next(y) > {rng.randrange(3, 9)} ? {{0, z}} : -2;
            next(u) := u * 0ud3_{rng.randrange(8)} + unsigned(extend(v, 1));
            next(m) := m = k ? {{2, -1}} : z = 0 ? k : m;
            s := signed(u) >> {rng.randrange(3)};
        INVARSPEC !(x = {rng.randrange(-5, 1)} & y = 3 & m = -1 & s < 0sd3_0)"""
    assert explored((model := smv(text)).system).states == riata.info(model).states
    assert explicit(model).verdict == riata.check_all(model, engine="bdd")[0].verdict


def test_no_bdd_is_built_and_a_million_states_are_no_cap(smv, monkeypatch):
    kinds, run_job = set(), workers.run_job
    monkeypatch.setattr(workers, "run_job", lambda kind, *rest: kinds.add(kind) or run_job(kind, *rest))
    model = smv("""MODULE main IVAR up : boolean; VAR x : 0..1023; y : 0..1023;
        ASSIGN init(x) := 0; init(y) := 0;
        next(x) := up ? (x + 1) mod 1024 : x; next(y) := up ? y : (y + 1) mod 1024;
        FAIRNESS up FAIRNESS !up""")
    result = explicit(model, "G F (x = 5) & G F (y = 7)")
    assert result.holds and result.details["states"] > 2**20
    assert not explicit(model, "G F (x = 5 & y = 7)").holds
    assert kinds == {"explicit"}


def test_an_input_is_chosen_only_where_it_is_read(smv):
    model = smv("""MODULE main IVAR data : unsigned word[64]; level : 1..1000000; go : boolean;
        VAR n : 0..9; big : boolean; ASSIGN init(n) := 0; init(big) := FALSE;
        next(n) := go & n < 9 ? n + 1 : n; next(big) := n = 9 & data[63:62] = 0ud2_3;
        INVARSPEC !big""")
    assert explored(model.system).transitions < 40
    assert explicit(model).counterexample.steps[9].values["data"] >= 3 << 62


def test_states_and_inputs_of_several_words(smv):
    model = smv("""MODULE main IVAR p : unsigned word[100]; VAR w : unsigned word[200]; n : 0..50;
        ASSIGN init(w) := 0ud200_1; init(n) := 0;
        next(w) := p[99:99] = 0ub1_1 ? w * 0ud200_3 : w; next(n) := p[99:99] = 0ub1_1 & n < 50 ? n + 1 : n;
        INVARSPEC w[199:70] = 0ud130_0""")
    assert explicit(model).counterexample.steps[-1].values["w"] == 3**45


def test_a_claim_that_only_an_acceptance_mark_needs_is_kept(smv):
    assert not explicit(smv("INVAR a"), "!(G X F X a)").holds


def test_more_fairness_constraints_than_a_label_has_marks(smv):
    text = "MODULE main VAR n : 0..40; ASSIGN init(n) := 0; next(n) := {0, n < 40 ? n + 1 : n};\n"
    model = smv(text + "".join(f"FAIRNESS n = {n}\n" for n in range(36)))
    assert explicit(model, "G F n = 35").holds
    trace = explicit(model, "G F n = 36").counterexample
    assert {step.values["n"] for step in trace.steps[trace.loop :]} == set(range(36))


def test_a_near_lasso_is_found_in_a_huge_model(smv):
    model = smv("""MODULE main IVAR i : unsigned word[2]; VAR w : unsigned word[60];
        ASSIGN init(w) := 0ud60_0; next(w) := (w << 2) + extend(i, 58);""")
    assert not explicit(model, "G F w = 0ud60_1", memory=0.05).holds


def test_past_the_memory_limit_it_is_unknown(smv):
    model = smv("""MODULE main IVAR i : boolean; VAR w : unsigned word[40]; INIT w = 0ud40_1
        TRANS next(w) = w[38:0] :: word1(i) INVARSPEC w != 0ud40_0""")
    result = explicit(model, memory=0.05)
    assert result.verdict == "unknown" and "memory limit" in result.reason


@pytest.mark.parametrize("start", ["", "INIT w = 0ud40_1"])
def test_too_many_initial_states_or_successors_are_unknown(smv, start):
    model = smv(f"MODULE main VAR w : unsigned word[40]; {start} INVARSPEC w != 0ud40_7")
    result = explicit(model, memory=0.05)
    assert result.verdict == "unknown" and "memory limit" in result.reason


def test_few_states_with_too_many_choices_are_still_decided(smv):
    model = smv("""MODULE main IVAR i : unsigned word[32]; j : unsigned word[32]; VAR a : boolean;
        ASSIGN init(a) := FALSE; next(a) := (i + j)[31:31] = 0ub1_1;""")
    assert not explicit(model, "G !a", memory=0.2).holds


@pytest.mark.parametrize("constraint", ["INIT", "INIT p = 0ud40_0 & q = p INVAR"])
def test_few_states_behind_an_endless_tree_of_choices_are_still_decided(smv, monkeypatch, constraint):
    monkeypatch.setattr(execution, "_STALL_SECONDS", 0.1)
    model = smv(f"""MODULE main VAR p : unsigned word[40]; q : unsigned word[40];
        {constraint} p + q = 0ud40_0 & p - q = 0ud40_0
        TRANS next(p) + next(q) = 0ud40_0 & next(p) - next(q) = 0ud40_0
        INVARSPEC p = q""")
    assert explicit(model, timeout=60).holds


def test_a_conjunction_of_many_responses(smv):
    model = smv("MODULE main VAR x : 0..40; ASSIGN init(x) := 0; next(x) := (x + 1) mod 41;")
    assert explicit(model, " & ".join(f"G (x = {n} -> F x = {n + 1})" for n in range(40)), timeout=60).holds


def test_an_endless_tree_of_choices_keeps_to_the_time_limit(smv):
    model = smv("""MODULE main VAR p : unsigned word[40]; q : unsigned word[40]; INIT p = 0ud40_1 & q = p
        TRANS next(p) * next(q) != next(q) * next(p)
        INVARSPEC p = q""")
    assert "time limit" in explicit(model, timeout=0.5).reason


def test_the_portfolio_turns_to_it_where_bdds_blow_up(smv):
    model = smv("""MODULE main VAR p : unsigned word[32]; q : unsigned word[32]; n : 0..4000;
        ASSIGN init(p) := 0ud32_3; init(q) := 0ud32_5; init(n) := 0;
        next(n) := n < 4000 ? n + 1 : n; next(p) := p * q + 0ud32_1; next(q) := p;
        INVARSPEC n < 4000 | p = q""")
    (result,) = riata.check_all(model, timeout=100)
    assert (result.verdict, result.engine) == ("violated", "explicit")


def test_threads_and_early_tests_change_no_state(monkeypatch):
    found = []
    for threads, first_test in ((1, 2**12), (4, 2**12), (4, 2**30)):
        monkeypatch.setattr(cpu, "cpu_threads", lambda threads=threads: threads)
        monkeypatch.setattr(emptiness, "FIRST_TEST", first_test)
        space = Space(processes(9, fair=True)[0], riata.Options(), Deadline(), with_cycles=True)
        lasso, unfair = space.violation(), space.unfair_initial_state()
        found.append((space.search.all_keys().tobytes(), space.values(unfair)[9], lasso))
    assert found[0] == found[1]
    assert found[0][:2] == found[2][:2] == (found[0][0], True)


def test_it_runs_in_the_simulator(in_simulator, tmp_path):
    path = tmp_path / "model.smv"
    path.write_text("MODULE main VAR x : 0..2; ASSIGN init(x) := 0; next(x) := {x, (x + 1) mod 3};")
    command = "-m", "riata", "check", path, "-f", "G F x = 2", "--engine", "explicit", "--device", "cuda"
    assert "engine explicit, cuda" in in_simulator(*command, statuses=(1,))
