"""State spaces on the emulated GPU: what comes back from it, and when `auto` moves there and away."""

import random
from itertools import count

import numpy as np
import pytest

import riata
from riata.engines.states.space import Space
from riata.kernels.spaces import search
from riata.runtime.deadline import Deadline
from scripts.gpu_checks.networks import compose
from scripts.gpu_checks.spaces import processes
from tests import emulator
from tests.fsp.networks import compare_with_the_definition, random_network, searched
from tests.smv import random_models as generate

PHILOSOPHERS = """PHIL(I=0) = (when I == 0 l.get -> r.get -> EAT | when I > 0 r.get -> l.get -> EAT),
    EAT = (eat -> l.put -> r.put -> PHIL). FORK = (get -> put -> FORK).
    ||TABLE = forall [i:0..%d] (p[i]:PHIL(i) || {p[i].l, p[(i + 1) %% %d].r}::FORK).
    fluent EATING[i:0..2] = <p[i].eat, p[i].l.put>
    progress SOME = {p[0].eat}  progress NONE = if {p[1].eat} then {absent}
    assert APART = []!(EATING[0] && EATING[1])  assert EARLY = []!EATING[2]
    assert DROPS = [](EATING[0] -> <>(!EATING[0] || p[1..%d].eat))  assert FED = []<>p[0].eat"""


def space_of(system, device):
    return Space(system, riata.Options(device=device), Deadline(), with_cycles=True)


@pytest.mark.parametrize("seed", range(12))
def test_random_spaces_are_numbered_as_on_the_cpu(seed):
    emulator.seed(seed)
    network = random_network(rng := random.Random(seed))
    assert np.array_equal(compare_with_the_definition(network, "cuda")[1], searched(network, "cpu")[1][2])
    system = riata.load({"format": "smv", "text": generate.program(rng)}).system
    on_cpu, on_gpu = (space_of(system, device) for device in ("cpu", "cuda"))
    assert on_gpu.violation() == on_cpu.violation()
    assert np.array_equal(on_gpu.search.all_keys(), on_cpu.search.all_keys())


def test_what_comes_back_from_a_system_does_not_grow_with_its_transitions():
    def counted(values):
        text = f"""MODULE main IVAR i : 0..{values}; VAR n : 0..5; w : 0..{values}; FAIRNESS n = 5
            ASSIGN init(n) := 0; init(w) := 0; next(n) := (n + 1) mod 6; next(w) := i;"""
        space = space_of(riata.load({"format": "smv", "text": text}).system, "cuda")
        with emulator.counting() as counts:
            assert space.violation()
        return space.search.transitions, counts.downloaded

    (few, bytes_for_few), (many, bytes_for_many) = counted(5), counted(60)
    assert many > 100 * few and bytes_for_many < 1.5 * bytes_for_few


def test_a_network_and_its_properties_stay_on_the_device():
    def counted(seats):
        model = riata.load({"format": "fsp", "text": PHILOSOPHERS % (seats - 1, seats, seats - 1)})
        with emulator.counting() as counts:
            found = riata.check_all(model, device="cuda", fair_choice=False, jobs=1)
        expected = riata.check_all(model, device="cpu", fair_choice=False)
        assert [(r.verdict, r.device) for r in found] == [(r.verdict, "cuda") for r in expected]
        assert {result.verdict for result in found} == {"holds", "violated"}
        return riata.info(model, device="cpu").transitions, counts.downloaded

    (few, bytes_for_few), (many, bytes_for_many) = counted(3), counted(6)
    assert many > 50 * few and bytes_for_many < 3 * bytes_for_few  # it has twice the levels and the actions


@pytest.fixture
def eager(monkeypatch):
    """`auto` takes the GPU for any frontier, and does not leave it for a narrow one."""
    monkeypatch.setattr(search, "repays_gpu", lambda *_, **__: True)
    monkeypatch.setattr(search, "_WIDE_TASKS", 0)


def test_auto_goes_on_with_the_cpu_wherever_the_gpu_fills_up(eager):
    system = processes(3, fair=True)[0]
    expected = space_of(system, "cpu").violation()
    for allocations in count(0, 7):
        space = space_of(system, "auto")
        with emulator.full_after(allocations):
            assert space.violation() == expected
        if space.search.device == "cuda":
            break
    assert allocations > 70
    with emulator.full_after(20), pytest.raises(riata.LimitReached, match="GPU's memory"):
        compose(3, "cuda")


def test_auto_takes_the_gpu_for_the_wide_levels_only(eager, monkeypatch):
    monkeypatch.setattr(search, "_WIDE_TASKS", 8)
    with emulator.counting() as counts:
        found = compose(7, "auto")
    assert counts.launches and found.device == "cpu"
    assert np.array_equal(found.all_keys(), compose(7, "cpu").all_keys())
    with emulator.counting() as counts:
        compose(4, "auto")
    assert not counts.launches
