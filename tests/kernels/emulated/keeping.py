"""Cubins on disk: never stale, and never a reason to fail."""

import numpy as np
import pytest

from riata.kernels import caching, cubins, gpu
from riata.kernels.graphs import cuda as graph_kernels
from riata.kernels.graphs.steps import STEPS
from riata.kernels.inventory import cuda_kernels

HOPPER = (9, 0)
KERNELS = cuda_kernels()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "_numbas_folder", lambda: tmp_path)
    monkeypatch.setattr(caching, "failed_saves", [])
    return tmp_path


def is_compiled():
    """Run a kernel as a new process would."""
    kernel = gpu.Kernel(gpu._count_threads.function, gpu._count_threads.signature)
    kernel.launch(2, 3, count := gpu.to_device(np.zeros(1, np.int64)))
    assert count.copy_to_host()[0] == 6
    return kernel in gpu.compiled_kernels


def test_a_file_that_is_damaged_or_refused_is_compiled_again(folder):
    (older := folder / "gpu._count_threads-0123456789abcdef-0.cubin").touch()
    assert [is_compiled(), is_compiled(), older.exists()] == [True, False, False]
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert cubins.read(path) is None
    assert [is_compiled(), is_compiled()] == [True, False]
    cubins.write(path, cubins.read(path)._replace(code=bytes(100)))
    assert [is_compiled(), is_compiled()] == [True, False]


def test_a_failed_write_costs_no_run_and_leaves_nothing(folder, monkeypatch):
    path = cubins.path_for(gpu._count_threads.function, gpu._count_threads.signature, HOPPER)
    path.mkdir()
    assert is_compiled() and list(folder.iterdir()) == [path]
    monkeypatch.setattr(caching, "_numbas_folder", lambda: None)
    assert is_compiled() and not caching.has_cuda_kernels()
    assert len(caching.failed_saves) == 2


def test_whatever_shapes_the_code_changes_the_files_name(monkeypatch):
    def names(capability=HOPPER):
        paths = {cubins.path_for(each.function, each.signature, capability) for each in KERNELS}
        assert None not in paths and len(paths) == len(KERNELS)
        return paths

    before = names()
    assert names() == before and not names((8, 0)) & before
    monkeypatch.setattr(graph_kernels, "_CHUNK", 2)
    assert set() < names() & before < before
    monkeypatch.setattr(cubins, "_toolchain", lambda: {"numba-cuda": "99"})
    assert not names() & before


def test_a_kernel_around_code_that_is_not_digested_is_not_kept():
    def foreign_step(item: int) -> None:
        pass

    kernel = graph_kernels.step_kernel(foreign_step)
    assert cubins.path_for(kernel.function, kernel.signature, HOPPER) is None


def test_only_useful_kernels_count_as_kept():
    assert is_compiled() and not caching.has_cuda_kernels()
    kernel = graph_kernels.step_kernel(STEPS[0])
    cubins.write(cubins.path_for(kernel.function, kernel.signature, HOPPER), cubins.Cubin("", b""))
    assert [caching.has_cuda_kernels(package) for package in ("", "graphs", "batch")] == [True, True, False]
