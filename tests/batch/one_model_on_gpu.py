"""Run by test_one_model.py in the emulator."""

import numpy as np

from riata.batch.job import Job
from riata.batch.one_model import decide_by_model
from riata.batch.rows import Problem
from riata.kernels.patterns import cuda
from riata.models.kripke import Kripke
from riata.options import Options
from scripts.gpu_checks.patterns import problems
from tests import emulator


def check(model, texts, device, **options):
    """The devices that answered, and the records without them."""
    rows = {row: Problem(row, model, text) for row, text in enumerate(texts)}
    records = decide_by_model(rows, range(len(texts)), Job(Options(device=device, **options)), None)
    return {record.pop("device") for record in records.values()}, records


model, texts = problems("small components", 4000, 24)
expected = check(model, texts, "cpu")[1]
assert len(expected) == len(texts)
assert {record["verdict"] for record in expected.values()} == {"holds", "violated"}

uploads = []
for seed in range(2):
    emulator.seed(seed)
    with emulator.counting() as counts:
        assert check(model, texts, "cuda") == ({"cuda"}, expected)
    uploads.append(counts.uploaded)
    assert counts.downloaded < model.indices.nbytes
assert uploads[1] < model.indices.nbytes <= uploads[0] - uploads[1]

# Few teams use their workspaces again, within a launch and from one to the next.
cuda._MOST_TEAMS = 2
with emulator.counting() as counts:
    assert check(model, texts, "cuda") == ({"cuda"}, expected)
assert counts.launches == 2

# Nothing interrupts a launch, so narrow levels count in full: in exploring, in trimming, and round the cycle.
states = np.arange(2000)
chain, from_start = np.c_[states[:-1], states[1:]], np.c_[0 * states, states]
for edges, text in [
    (chain, "G p"),
    (np.r_[from_start, chain], "F G !r"),
    (np.r_[from_start[1:], chain, [[1999, 1]]], "F !p"),
]:
    deep = Kripke.from_edges(2000, edges, [0], {"p": states >= 0, "r": (states > 0) & (states < 1999)})
    _, records = check(deep, [text] * 2, "cpu", timeout=0.02)
    assert len(records) == 2
    assert check(deep, [text] * 2, "cuda") == ({"cuda"}, records)
    assert check(deep, [text] * 2, "cuda", timeout=0.02) == (set(), {})

for allocations in (0, 3, 7, 10):
    with emulator.full_after(allocations):
        assert check(model, texts, "cuda") == ({"cpu"}, expected)
emulator.set_memory(2**18)
assert check(model, texts, "cuda") == ({"cpu"}, expected)
