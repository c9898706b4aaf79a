"""The host's side of CUDA: the driver's interface, and finding a usable GPU."""

import ctypes
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from riata.kernels import driver

WHY = "from riata.kernels.devices import *; print(choose_device('auto', large=True), why_no_cuda())"


@pytest.fixture(scope="module")
def header():
    """NVIDIA's own declarations, since the emulator would share any misreading of them."""
    folders = spec.submodule_search_locations if (spec := find_spec("nvidia")) else []
    for path in (path for folder in folders for path in Path(folder).glob("*/include/cuda.h")):
        return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
    pytest.skip("the cuda extra is not installed")


def test_prototypes_are_those_of_nvidias_header(header):
    def is_pointer(kind):
        return kind in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(kind, "contents")

    def fits(kind, declared):
        name = declared.removeprefix("const ").split()[0]
        if "*" in declared or name in ("CUcontext", "CUstream", "CUmodule", "CUfunction", "CUmemoryPool"):
            target = getattr(kind, "_type_", "")
            return is_pointer(kind) and (
                isinstance(target, str) or fits(target, declared.replace("*", "", 1))
            )
        return not is_pointer(kind) and ctypes.sizeof(kind) == (8 if name in ("size_t", "CUdeviceptr") else 4)

    for symbol, kinds in driver.PROTOTYPES.items():
        name = symbol.removesuffix("_v2")
        assert bool(re.search(rf"#define {name}\s.*{name}_v2", header)) == (name != symbol), symbol
        declared = re.search(rf"CUDAAPI {name}\(([^)]*)\)", header)[1].split(",")
        declared = [each.strip() for each in declared if each != "void"]
        assert all(fits(*pair) for pair in zip(kinds, declared, strict=True)), symbol


def test_constants_are_those_of_nvidias_bindings():
    bindings = pytest.importorskip("cuda.bindings.driver", reason="the cuda extra is not installed")
    for name in ("COMPUTE_CAPABILITY_MAJOR", "COMPUTE_CAPABILITY_MINOR", "MEMORY_POOLS_SUPPORTED"):
        assert getattr(driver, name) == getattr(bindings.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
    assert bindings.CUresult.CUDA_ERROR_OUT_OF_MEMORY == driver.OUT_OF_MEMORY
    assert bindings.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD == driver.RELEASE_THRESHOLD


def test_a_gpu_that_is_hidden_or_full_is_not_chosen(in_emulator):
    assert in_emulator("-c", WHY) == "cuda None\n"
    assert in_emulator("-c", WHY, CUDA_VISIBLE_DEVICES="").startswith(
        "cpu cuInit failed with CUDA_ERROR_NO_DEV"
    )
    full = "from tests import emulator; emulator.set_memory(0);"
    assert in_emulator("-c", full + WHY) == "cpu the GPU's memory ran out\n"
