"""The little that the emulator reads from a cubin, which is a 64-bit ELF file."""

import ctypes
import struct

_HEADER = struct.Struct("<4s28xQQ6xHHHHH")
_SECTION = struct.Struct("<4xI16xQQ")
_CUDA_INFO = 0x70000000
_SIZED_FORMAT, _REGISTER_COUNT = 4, 0x2F
_REGISTERS_PER_BLOCK, _SCHEDULERS = 2**16, 4


def image_at(address: int) -> bytes:
    """The driver is given no length. The tables of segments and sections come last in the file."""
    magic, segments, sections, segment_size, segment_count, section_size, section_count, _ = _HEADER.unpack(
        ctypes.string_at(address, _HEADER.size)
    )
    if magic != b"\x7fELF":
        return b""
    end = max(segments + segment_size * segment_count, sections + section_size * section_count)
    return ctypes.string_at(address, end)


def registers(cubin: bytes) -> int:
    """For each thread, as ptxas noted among the attributes in `.nv.info`."""
    _, _, sections, _, _, section_size, section_count, _ = _HEADER.unpack_from(cubin)
    counts = []
    for index in range(section_count):
        kind, start, size = _SECTION.unpack_from(cubin, sections + index * section_size)
        place = start
        while kind == _CUDA_INFO and place < start + size:
            form, attribute, length = struct.unpack_from("<BBH", cubin, place)
            if (form, attribute) == (_SIZED_FORMAT, _REGISTER_COUNT):
                counts += struct.unpack_from("<I", cubin, place + 8)
            place += 4 + length * (form == _SIZED_FORMAT)
    return max(counts)


def most_threads(cubin: bytes) -> int:
    """In a block. Each of four schedulers has a quarter of the registers, and deals them out in eights."""
    per_warp = 32 * (-(-registers(cubin) // 8) * 8)
    return min(1024, 32 * _SCHEDULERS * (_REGISTERS_PER_BLOCK // _SCHEDULERS // per_warp))
