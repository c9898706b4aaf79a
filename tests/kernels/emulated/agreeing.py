"""Every kernel runs, and agrees with the CPU under several interleavings."""

import pytest

from riata.kernels import gpu
from riata.kernels.inventory import cuda_kernels
from scripts import gpu_report
from scripts.gpu_checks import Scale
from tests import emulator


@pytest.mark.parametrize("section", gpu_report.SECTIONS)
def test_the_reports_checks_agree(section):
    rows = list(gpu_report.rows([section], Scale.EMULATED, seeds=3))
    assert rows and all(row["launches"] for row in rows)
    assert [(row["kernel"], row["input"]) for row in rows if not row["agrees"]] == []


def test_those_checks_have_run_every_kernel():
    def name(kernel):
        cells = (cell.cell_contents for cell in kernel.function.__closure__ or ())
        return ".".join(getattr(each, "__name__", "") for each in (*cells, kernel.function)), kernel.signature

    gpu.try_a_kernel()
    assert [name(kernel) for kernel in cuda_kernels() if not emulator.has_run(kernel)] == []
