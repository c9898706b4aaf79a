"""The emulator finds faults that were planted, and counts what a known kernel does."""

import numpy as np
import pytest
from numba import int32

from riata.errors import GpuMemoryError
from riata.kernels.driver import DriverError
from riata.kernels.gpu import cuda, cuda_kernel, device_array, free_bytes, to_device
from tests import emulator
from tests.kernels.emulated.assembly import FRAME_INSTRUCTIONS, run

WARP = np.zeros((32, 1), np.int64)


@cuda_kernel("void(int64[::1], boolean)")
def count_threads(total, atomically):
    if atomically:
        cuda.atomic.add(total, 0, 1)
    else:
        total[0] += 1


@cuda_kernel("void(int32[::1], int32[::1], int64, int64)")
def rotate(values, out, shift, synchronising_threads):
    """Each thread reads what another has put in shared memory."""
    shared, thread = cuda.shared.array(64, int32), cuda.threadIdx.x
    shared[thread] = values[cuda.grid(1)]
    if thread < synchronising_threads:
        cuda.syncthreads()
    out[cuda.grid(1)] = shared[(thread ^ 1) + shift]


def counted(seed, blocks, threads, atomically):
    emulator.seed(seed)
    total = to_device(np.zeros(1, np.int64))
    count_threads.launch(blocks, threads, total, atomically)
    return int(total.copy_to_host()[0])


def rotated(size=128, shift=0, synchronising_threads=64):
    out = device_array(128, np.int32)
    rotate.launch(2, 64, to_device(np.arange(size, dtype=np.int32)), out, shift, synchronising_threads)
    return out.copy_to_host()


@pytest.mark.parametrize(("blocks", "threads"), [(1, 32), (300, 1), (40, 256)])
def test_a_lost_update_shows_within_a_warp_and_between_blocks(blocks, threads):
    racing = [counted(seed, blocks, threads, False) for seed in range(8)]
    assert min(racing) < blocks * threads and len(set(racing)) > 1
    assert racing == [counted(seed, blocks, threads, False) for seed in range(8)]
    assert {counted(seed, blocks, threads, True) for seed in range(8)} == {blocks * threads}


def test_a_missing_barrier_reads_poison():
    assert np.array_equal(rotated(), np.arange(128) ^ 1)
    assert 0x5A5A5A5A in rotated(synchronising_threads=0)
    assert device_array(3, np.uint8).copy_to_host().tolist() == [0x5A] * 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            {"size": 127},
            "load of 4 bytes at offset 508 of an allocation of 508 bytes .*rotate, block 1, thread 63",
        ),
        ({"shift": 1}, "load of 4 bytes at offset 256 of a variable of 256 bytes"),
        ({"shift": -65}, "at offset -4 of a variable"),
        ({"synchronising_threads": 63}, "divergent barrier"),
    ],
)
def test_faults_of_a_compiled_kernel(fault, message):
    with pytest.raises(DriverError, match=message):
        rotated(**fault)


_SPLIT = "setp.lt.u32 %p0, %t, 16; @%p0 bra $low; {} ret; $low: {}"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("st.global.u32 [%row+2], %t;", "misaligned: a store of 4 bytes"),
        ("ld.global.v2.u64 {%x, %y}, [%row+-8];", "misaligned|offset -8"),
        ("red.global.add.u64 [%row+1000000000], 1;", "an atomic update of 8 bytes at offset 1000000"),
        (".local .align 4 .b8 own[8]; st.local.u32 [own+8], %t;", "offset 8 of a variable of 8 bytes"),
        ("ld.shared.u32 %r, [%t];", "nothing is allocated"),
        (_SPLIT.format("bar.sync 0;", "bar.sync 0;"), "divergent barrier: other threads wait at line"),
        (_SPLIT.format("bar.sync 0;", "bar.warp.sync -1;"), "deadlock: a warp instruction waits"),
        (_SPLIT.format("vote.sync.any.pred %p1, %p0, -1;", "bar.warp.sync -1;"), "deadlock"),
        ("bar.warp.sync 1;", "not in the mask 0x1"),
        ("trap;", "a trap"),
    ],
)
def test_faults_in_ptx(body, message):
    with pytest.raises(DriverError, match=message):
        run(body.replace("$low:", "\n$low:"), WARP)


def test_a_wait_that_nothing_ends_is_a_deadlock():
    with pytest.raises(DriverError, match="deadlock: no thread has stored"):
        run("$spin: atom.global.cas.b64 %x, [%row], 1, 2; setp.eq.u64 %p0, %x, 0; @%p0 bra $spin;", WARP[:1])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("dp4a.u32.u32 %r, %t, %t, %t;", "dp4a.u32.u32 on line 13: its opcode"),
        ("add.sat.s32 %r, %t, %t;", "add.sat.s32 on line 13: its modifier .sat"),
    ],
)
def test_what_is_not_emulated_is_named(body, message, capfd):
    with pytest.raises(DriverError, match="NOT_SUPPORTED"):
        run(body, WARP)
    assert message in capfd.readouterr().err


def test_a_block_must_fit_the_registers():
    words = range(40)
    loads = "".join(f"ld.volatile.u64 %w{word}, [%row+{8 * word}];" for word in words)
    stores = "".join(f"st.volatile.u64 [%row+{8 * word}], %w{39 - word};" for word in words)
    rows = np.arange(1024 * 40).reshape(1024, 40)
    assert np.array_equal(run(f".reg .b64 %w<40>; {loads} {stores}", rows[:512]), rows[:512, ::-1])
    with pytest.raises(DriverError, match="OUT_OF_RESOURCES"):
        run(f".reg .b64 %w<40>; {loads} {stores}", rows)


def test_memory_runs_out():
    whole = free_bytes()
    emulator.set_memory(1000)
    try:
        kept = device_array(600, np.uint8)
        with pytest.raises(GpuMemoryError):
            device_array(401, np.uint8)
        del kept
        device_array(1000, np.uint8)
    finally:
        emulator.set_memory(whole)


def test_accesses_and_copies_are_counted():
    rotated(), counted(0, 1, 1, True)
    with emulator.counting() as counts:
        rotated()
        counted(0, 3, 50, True)
    assert (counts.launches, counts.uploaded, counts.downloaded) == (2, 4 * 128 + 8, 4 * 128 + 8)
    assert (counts.loads, counts.stores, counts.atomics, counts.shared_accesses) == (128, 128, 150, 256)
    assert {name: each.atomics for name, each in counts.by_kernel.items()} == {
        "rotate": 0,
        "count_threads": 150,
    }
    assert counts.by_kernel["count_threads"].busy_lanes == 50 / 64


def _issued(body, rows=WARP):
    """Instructions of warps and of lanes, without the frame's."""
    with emulator.counting() as counts:
        run(body, rows)
    return counts.warp_instructions - FRAME_INSTRUCTIONS, counts.lane_instructions - 32 * FRAME_INSTRUCTIONS


def test_a_warp_pays_for_both_branches_and_once_for_what_follows():
    step = "add.u32 %r, %r, 1;"
    # The short branch stands last in the text, as a compiler puts a rare one.
    body = f"""setp.lt.u32 %p0, %t, 8; @%p0 bra $few; {step * 5}
        $join: {step * 7} bra $end;
        $few: {step * 2} bra $join;
        $end:"""
    assert _issued(body) == (2 + 5 + 3 + 8, 32 * 2 + 24 * 5 + 8 * 3 + 32 * 8)


def test_every_iteration_lasts_as_long_as_its_slowest_lane():
    """In each of 32 rounds a different lane makes ten turns of an inner loop, so all do the same in sum."""
    body = """mov.u32 %a, 0;
        $round: setp.eq.u32 %p0, %a, %t; selp.u32 %b, 10, 1, %p0;
        $turn: sub.u32 %b, %b, 1; setp.ne.u32 %p1, %b, 0; @%p1 bra $turn;
        add.u32 %a, %a, 1; setp.lt.u32 %p1, %a, 32; @%p1 bra $round;"""
    assert _issued(body) == (1 + 32 * (5 + 10 * 3), 32 * (1 + 32 * 5 + (10 + 31) * 3))


def test_lanes_that_skip_the_rest_of_an_iteration_wait_for_the_others():
    body = """mov.u32 %a, 0;
        $round: add.u32 %a, %a, 1; setp.gt.u32 %p1, %a, 32; @%p1 bra $end;
        sub.u32 %b, %a, 1; setp.ne.u32 %p0, %b, %t; @%p0 bra $round;
        add.u32 %r, %r, 1; bra $round;
        $end:"""
    assert _issued(body) == (1 + 33 * 3 + 32 * (3 + 2), 32 * (1 + 33 * 3 + 32 * 3 + 2))
