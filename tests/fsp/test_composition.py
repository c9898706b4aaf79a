"""The composition kernel, on the CPU and in the CUDA simulator, and its limits."""

import random
from pathlib import Path

import numpy as np
import pytest

import riata
from riata.kernels.networks.composition import Composition
from riata.kernels.spaces import cpu
from scripts.gpu_checks.networks import compose
from tests.fsp.helpers import actions, counts, load, results
from tests.fsp.networks import compare_with_the_definition, random_network

EXAMPLES = Path(__file__).parents[2] / "examples"
COUNTERS = "C = (a->b->c->d->C). ||S = x[1..40]:C."


def test_the_kernel_composes_as_defined():
    searches = [compare_with_the_definition(random_network(random.Random(n)), "cpu")[0] for n in range(300)]
    assert max(search.store.words for search in searches) > 2
    assert max(search.states for search in searches) > 50


def test_the_cuda_kernels_compose_as_the_cpu_does(in_simulator):
    assert "agreed" in in_simulator("-m", "tests.fsp.networks", 25)


def test_checks_run_in_the_simulator(in_simulator):
    mutex = EXAMPLES / "mutex.lts"
    out = in_simulator("-m", "riata", "check", mutex, "-f", "MUTEX_N", "--device", "cuda", statuses=(1,))
    assert "IN_CRITICAL.1, IN_CRITICAL.2" in out


def test_the_number_of_threads_changes_nothing(monkeypatch):
    found = []
    for threads in (1, 4):
        monkeypatch.setattr(cpu, "cpu_threads", lambda threads=threads: threads)
        search = compose(10, "cpu")
        found.append(np.column_stack([search.store.states, search.store.parents])[: search.states])
    assert len(found[0]) == 154_450
    assert np.array_equal(*found)


def test_a_sudden_rise_in_degree_loses_no_state(monkeypatch):
    monkeypatch.setattr(cpu, "cpu_threads", lambda: 3)
    text = "P = (go[i:1..4000]->if i<2000 then (a->STOP) else (b[1..60]->STOP))."
    assert counts(text) == (4002, 4000 + 1999 + 2001 * 60)


def test_a_deep_and_narrow_model():
    text = (
        "A = A[0], A[i:0..498] = (t->A[(i+1)%499]). B = B[0], B[i:0..502] = (t->B[(i+1)%503]). ||S = (A||B)."
    )
    assert counts(text) == (499 * 503, 499 * 503)


@pytest.mark.parametrize("limit", [{"memory": 0.01}, {"timeout": 0.05}])
def test_past_a_limit_the_verdict_is_unknown_with_the_count_reached(limit):
    for result in results(COUNTERS + " progress A = {x[1].a} assert B = []<>x[1].b", **limit).values():
        assert result.verdict == "unknown"
        assert result.reason.endswith(" states")
    with pytest.raises(riata.LimitReached, match=r"after [\d,]+ states"):
        riata.info(load(COUNTERS), **limit)


def test_a_state_with_too_many_successors_is_past_the_limit():
    text = "P = (a->P | a->a->P). ||S = (x[1..70]:P)/{a/x[1..70].a}."
    assert "memory limit" in results(text, memory=0.01)["deadlock"].reason


def test_a_near_deadlock_or_error_is_found_in_a_huge_model():
    text = "C = (a->b->c->d->C). W = (x[1..40].{a,b,c,d}->W | halt->%s). ||S = (x[1..40]:C || W)."
    stopped = results(text % "STOP", memory=0.01)
    assert actions(stopped["deadlock"]) == ["halt"]
    assert stopped["safety"].holds
    assert actions(results(text % "ERROR", memory=0.01)["safety"]) == ["halt"]


def test_a_search_goes_on_after_a_limit():
    model = load((EXAMPLES / "philosophers.lts").read_text().replace("N = 5", "N = 9"))
    assert not riata.check_all(model, memory=0.0005)[0].exact
    assert riata.check_all(model)[0].details == {"states": 46_763}


def test_an_interrupted_search_misses_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = load("P = (a->STOP).")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Composition, "_record", interrupt)
        riata.check_all(model)
    assert actions(riata.check_all(model)[0]) == ["a"]


def test_sharing_answers_to_the_memory_limit():
    found = results("P = Q[0], Q[i:0..999] = (a->Q[(i+1)%1000]). ||S = x[1..9999]::P.", memory=0.1)
    assert "9,999,000 transitions" in found["deadlock"].reason
