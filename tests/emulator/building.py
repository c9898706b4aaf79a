"""Compiles the driver and translated kernels with gcc, and keeps them on disk under digests of their source.

Machine code cannot be run here, so the PTX of every link is kept beside the digest of its cubin. Cubins are
left as they are: one that Riata cached under the emulator is right for a real H100, and one that the emulator
has no PTX for is refused as a bad image, which makes Riata link it again.
"""

import fcntl
import functools
import hashlib
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOLDER = HERE / "__pycache__/built"
_GCC = ("gcc", "-shared", "-fPIC", "-fno-plt", "-fwrapv", "-fno-strict-aliasing", f"-I{HERE / 'driver'}")
_LONG_SOURCE = 300_000
_UNUSED_SECONDS = 7 * 24 * 3600


def driver() -> Path:
    sources = sorted(HERE.glob("driver/*.c"))
    options = ["-O2", "-Wl,-soname,libcuda.so.1", "-Wl,-Bsymbolic-functions", "-fno-semantic-interposition"]

    def build(path: Path) -> None:
        _gcc(path, *options, *sources, "-ldl", "-lpthread")

    return _kept(f"driver-{_digest_of('driver/*')}.so", build)


def keep_ptx(cubin: bytes, link_to_ptx: Callable[[], str]) -> None:
    _kept(f"{_digest(cubin)}.ptx", lambda path: path.write_text(link_to_ptx()))


def ptx_of(cubin: bytes) -> Path:
    return FOLDER / f"{_digest(cubin)}.ptx"


def kernel(ptx: Path, most_threads: int) -> Path:
    def build(path: Path) -> None:
        from tests.emulator.translation import translate

        source = translate(ptx.read_text(), most_threads)
        # gcc's time grows faster than a function's length.
        level = "-O1" if len(source) < _LONG_SOURCE else "-O0"
        _gcc(path, level, "-w", "-Wl,--no-undefined", "-xc", "-", "-xnone", driver(), "-lm", source=source)

    ptx.touch()
    return _kept(f"{ptx.stem}-{_digest_of('driver/*')}{_digest_of('*.py')}.so", build)


def _gcc(output: Path, *arguments: object, source: str = "") -> None:
    command = [*_GCC, *map(str, arguments), "-o", str(output)]
    done = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"gcc failed:\n{done.stderr[:3000]}")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@functools.cache
def _digest_of(pattern: str) -> str:
    return _digest(b"".join(path.read_bytes() for path in sorted(HERE.glob(pattern))))


def _kept(name: str, build: Callable[[Path], object]) -> Path:
    """A process that needs a file which another is building waits for it."""
    path, unfinished = FOLDER / name, FOLDER / f"{name}.part"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        _remove_unused()
        with (FOLDER / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                build(unfinished)
                unfinished.replace(path)
    os.utime(path)
    return path


@functools.cache
def _remove_unused() -> None:
    for path in FOLDER.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()
