"""Jobs that misbehave, for the pool's tests."""

import os
import resource
import signal
import time
from pathlib import Path

from riata.errors import InputError
from riata.runtime.deadline import clock
from riata.runtime.worker import send_ahead


def spin_holding_the_gil():
    return sum(range(10**15))


def compile_then_spin():
    compile_for(0.2)
    return spin_holding_the_gil()


def hoard():
    kept = []
    for _ in range(100):
        kept.append(b"x" * 2**23)
        time.sleep(0.01)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def send_then_die(part):
    send_ahead(part)
    die()


def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.raise_signal(signal.SIGSEGV)  # in this thread, as a real fault is; else the job could still reply


def deep_bdd(levels):
    from oxidd.bcdd import BCDDManager

    manager = BCDDManager(4 * levels, 1024, 1)
    cube = parity = manager.true()
    for variable in map(manager.var, reversed(manager.add_vars(levels))):
        cube, parity = variable & cube, variable ^ parity
    return (cube ^ parity).satisfiable() and cube.exists(cube).valid()


def compile_for(seconds):
    with clock.paused():
        time.sleep(seconds)
    return "compiled"


def compile_until(path):
    with clock.paused():
        wait_for(path)


def refuse():
    raise InputError.at("no", "ab\ncd", 4, "model")


def wait_for(path):
    while not Path(path).exists():
        time.sleep(0.01)
