"""Tests that need the emulated GPU. Those in the folder `emulated` run in a process that has it."""

import json

import pytest

from scripts.benchmarks.launches import CHECK, REPORTING

CHILD = """
import subprocess, sys
name = "from riata.kernels import driver; print(driver.device().name)"
subprocess.run([sys.executable, "-c", name], check=True)
"""
NO_KERNEL_RUNS = """
from riata.kernels.devices import cuda_available
from tests import emulator
assert cuda_available()
(switched_off := emulator.not_executing()).__enter__()
"""


@pytest.mark.timeout(900)  # one of these compiles every CUDA kernel
@pytest.mark.parametrize(
    "modules", ["faults instructions", "launching keeping coping", "agreeing spaces circuits"]
)
def test_on_the_emulated_gpu(in_emulator, modules):
    in_emulator("-m", "pytest", *(f"tests/kernels/emulated/{name}.py" for name in modules.split()))


def test_a_child_process_inherits_the_emulator_and_its_devices(in_emulator):
    assert in_emulator("-c", CHILD, CUDA_VISIBLE_DEVICES="2,0") == "Emulated H100 2\n"


def test_a_second_process_compiles_nothing_and_leaves_numba_cuda_alone(in_emulator):
    for _ in range(2):
        printed = in_emulator("-c", REPORTING, *CHECK, "--device", "cuda", "--json", statuses=(1,))
    answer, _, startup = printed.rstrip().rpartition("\n")
    assert json.loads(answer)["results"][0]["device"] == "cuda"
    assert json.loads(startup) == [0, False]


@pytest.mark.parametrize(("prelude", "agrees"), [("", True), (NO_KERNEL_RUNS, False)], ids=["right", "wrong"])
def test_the_report_prints_json_and_fails_on_a_wrong_answer(in_emulator, prelude, agrees):
    program = prelude + "import sys; from scripts.gpu_report import main; sys.exit(main())"
    printed = in_emulator("-c", program, "--emulate", "--json", "simulation", statuses=(0 if agrees else 1,))
    rows = json.loads(printed)
    assert {row["agrees"] for row in rows} == {agrees}
    assert all(
        row["launches"] == sum(each["launches"] for each in row["by_kernel"].values()) > 0 for row in rows
    )
