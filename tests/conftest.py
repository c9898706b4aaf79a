import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from riata.errors import InternalError
from riata.kernels.graphs.interpreter import Interpreter
from tests import emulator

ROOT = Path(__file__).parent.parent
CORPUS = ROOT.parent / "shared/corpus"

# A job in the background ignores SIGINT, and so would every process that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Most tests are small, and are meant for the machine code.
Interpreter.seconds_left = 0


@pytest.fixture(autouse=True)
def no_fault_passes(request, monkeypatch):
    """A fault in Riata fails the test that meets it, even where a batch or the service goes on."""
    faults = []

    def record(cls, *arguments):
        faults.append(Exception.__new__(cls, *arguments))
        return faults[-1]

    monkeypatch.setattr(InternalError, "__new__", record)
    yield
    assert bool(faults) == bool(request.node.get_closest_marker("provokes_fault")), faults


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run `riata` in this process. Returns the exit status, stdout and stderr."""
    from riata.cli.app import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["riata", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert "Traceback" not in err, err
        return ended.value.code or 0, out, err

    return run


def _run_python(*arguments, statuses=(0,), **variables):
    command, environment = [sys.executable, *map(str, arguments)], os.environ | variables
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode in statuses, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def in_simulator():
    """Run Python with these arguments under Numba's CUDA simulator, which needs a process of its own."""
    return partial(_run_python, NUMBA_ENABLE_CUDASIM="1")


@pytest.fixture(scope="session")
def in_emulator():
    """Run Python with these arguments on an emulated GPU. Other keywords than `statuses` set variables."""
    if not emulator.can_run():
        pytest.skip("the emulator needs the cuda extra, gcc and Linux on x86-64")
    return partial(_run_python, "-m", "tests.emulator")


@pytest.fixture(scope="session")
def public_corpus():
    """The folder of third-party SMV and FSP files: beside the checkout, or where RIATA_CORPUS says."""
    if named := os.environ.get("RIATA_CORPUS"):
        return Path(named)
    if not CORPUS.is_dir():
        pytest.skip(f"there are no public SMV and FSP files in {CORPUS}, and RIATA_CORPUS is not set")
    return CORPUS


@pytest.fixture(scope="session")
def peer():
    """Finds another checker's program in the folder RIATA_CHECKERS or on the PATH, or else skips."""

    def find(name):
        path = shutil.which(name, path=os.environ.get("RIATA_CHECKERS")) or shutil.which(name)
        return path or pytest.skip(f"{name} is neither in RIATA_CHECKERS nor on the PATH")

    return find


@pytest.fixture(scope="session")
def problems():
    """The rows of one family in tests/data, such as `paper-25`, with their known answers."""

    def read(family):
        return [json.loads(line) for line in (ROOT / f"tests/data/{family}.jsonl").read_text().splitlines()]

    return read
