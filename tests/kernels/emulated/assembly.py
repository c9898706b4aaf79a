"""Kernels written in PTX, for tests that need to know every instruction."""

import ctypes
import zlib

import numpy as np
from cuda.core import Linker, LinkerOptions, ObjectCode

from riata.kernels.driver import device
from riata.kernels.gpu import to_device
from tests.emulator import building

_FRAME = """.version 8.0
.target sm_90a
.address_size 64
{before}
.visible .entry {name}(.param .u64 rows)
{{
.reg .pred %p<4>;
.reg .b32 %a, %b, %c, %r, %s, %t;
.reg .b64 %x, %y, %z, %row;
ld.param.u64 %row, [rows];
mov.u32 %t, %tid.x;
mad.wide.u32 %row, %t, {row_bytes}, %row;
{body}
ret;
}}
"""
FRAME_INSTRUCTIONS = 4


def run(body, rows, before="", blocks=1):
    """Run a thread for each row, with its number in %t and its row's address in %row. Returns the rows."""
    # PTX is kept by its cubin, and ptxas may give two texts the same code unless their names differ.
    name = f"sample_{zlib.crc32((_FRAME + before + body).encode())}"
    text = _FRAME.format(name=name, before=before, body=body, row_bytes=rows[0].nbytes)
    linker = Linker(ObjectCode.from_ptx(text.encode()), options=LinkerOptions(arch="sm_90a"))
    cubin = bytes(linker.link("cubin").code)
    building.keep_ptx(cubin, lambda: text)
    on_device = to_device(rows)
    address = ctypes.c_uint64(int(np.frombuffer(on_device.words, np.uint64)[4]))
    parameters = ctypes.pointer(ctypes.pointer(address))
    kernel = device().load(cubin, name)
    device().call("cuLaunchKernel", kernel, blocks, 1, 1, len(rows), 1, 1, 0, None, parameters, None)
    return on_device.copy_to_host()
