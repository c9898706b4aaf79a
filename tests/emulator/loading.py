"""Puts the emulator in the place of NVIDIA's driver, in this process and in every Python that it starts."""

import ctypes
import functools
import os
import sys
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

from tests.emulator import building, cubins

_CODEGEN = "numba.cuda.codegen"
_NOT_SUPPORTED = 801


class Translated(ctypes.Structure):
    """The start of a `Kernel` of driver/kernel.h."""

    COUNTERS = (
        "launches",
        "loads",
        "stores",
        "atomics",
        "shared_accesses",
        "local_accesses",
        "lane_instructions",
        "warp_instructions",
    )
    _fields_ = (
        *((name, ctypes.c_uint64) for name in COUNTERS),
        ("name", ctypes.c_char_p),
    )


class Loaded(NamedTuple):
    kernel: Translated
    registers: int


LOADED: dict[str, Loaded] = {}
"""By the path of the PTX."""


@functools.cache
def install() -> ctypes.CDLL:
    """Whatever asks for libcuda.so.1 from now on gets the library that is loaded here under that name."""
    if os.environ.get("NUMBA_ENABLE_CUDASIM", "0") != "0":
        raise RuntimeError("NUMBA_ENABLE_CUDASIM selects Numba's simulator, which would bypass the emulator")
    path = str(building.driver())
    driver = ctypes.CDLL(path)
    ctypes.c_void_p.in_dll(driver, "translate").value = ctypes.cast(_translate, ctypes.c_void_p).value
    os.environ["NUMBA_CUDA_DRIVER"] = path

    startup = str(building.HERE / "startup")
    inherited = [each for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys([startup, *inherited]))
    if startup not in sys.path:  # Riata's workers get their path from this
        sys.path.insert(1, startup)

    if _CODEGEN in sys.modules:
        _keep_ptx_of_links(sys.modules[_CODEGEN])
    else:
        sys.meta_path.insert(0, _WhenCodegenLoads())
    return driver


class _WhenCodegenLoads(MetaPathFinder):
    """A process whose kernels are cached does not import numba-cuda, and the emulator must not either."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != _CODEGEN:
            return None
        sys.meta_path.remove(self)
        spec = find_spec(name)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), _keep_ptx_of_links(module))
        return spec


def _keep_ptx_of_links(codegen: ModuleType) -> None:
    link = codegen.CUDACodeLibrary.get_cubin

    def get_cubin(library: Any, cc: Any = None) -> Any:
        cubin = link(library, cc)
        building.keep_ptx(bytes(cubin.code), lambda: library.get_lto_ptx(cc))
        return cubin

    codegen.CUDACodeLibrary.get_cubin = get_cubin


@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int))
def _translate(image: int, failure: Any) -> int | None:
    cubin = cubins.image_at(image)
    ptx = building.ptx_of(cubin)
    if not ptx.exists():
        return None
    try:
        library = ctypes.CDLL(str(building.kernel(ptx, cubins.most_threads(cubin))))
    except Exception as error:  # nothing can be raised through the driver
        hint = (
            f"{type(error).__name__}: {error}\nThe instructions are in {building.HERE / 'instructions.py'}."
        )
        print(f"emulator: cannot translate {ptx}: {hint}", file=sys.stderr)
        failure[0] = _NOT_SUPPORTED
        return None
    LOADED[str(ptx)] = Loaded(Translated.in_dll(library, "translated"), cubins.registers(cubin))
    return ctypes.addressof(LOADED[str(ptx)].kernel)
