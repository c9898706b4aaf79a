"""Sets of requirements. A variant that "holds" is unsatisfiable."""

from __future__ import annotations

from itertools import combinations

from riata.learners.hard_data.programs.writing import Variant, every, some


def pinwheel(variant: Variant) -> str:
    """Each of n tasks needs the one processor in every n steps. If one needs it sooner, they do not fit."""
    n, rng = variant.size, variant.rng
    tasks, odd_one = [f"task{i}" for i in variant.shuffled(n)], rng.randrange(n)
    windows = [n + (i == odd_one) * (-1 if variant.holds else 1) for i in range(n)]
    lines = [f"G (ready -> F<={window - 1} {task})" for task, window in zip(tasks, windows, strict=True)]
    return _text([*lines, *_exclusive(tasks), *_start_up(variant.delay)])


def responses(variant: Variant) -> str:
    """Each stage hands on to a later one, but the last is to fall silent. So one must hand back."""
    n, rng = variant.size, variant.rng
    stages, looping = [f"stage{i}" for i in variant.shuffled(n)], rng.randrange(n // 2, n - 1)
    lines = [f"G F (ready & {stages[0]})", f"F G !{stages[-1]}"]
    for i, stage in enumerate(stages[:-1]):
        other = rng.randrange(i) if i == looping and not variant.holds else rng.randrange(i + 1, n)
        waiting = rng.choice(["F", f"busy{i % 3} U"])
        lines.append(f"G ({stage} -> X ({waiting} ({stages[i + 1]} | {stages[other]})))")
    return _text([*lines, *_exclusive(stages), *_start_up(variant.delay)])


def lift(variant: Variant) -> str:
    """A lift stops at each floor, and must reach the top in time. The deadline is barely met, or missed."""
    n, rng = variant.size, variant.rng
    floors, stops = [f"floor{i}" for i in range(n)], [rng.randint(1, 3) for _ in range(n)]
    journey = n - 1 + sum(stops[1:-1])
    deadline = journey - 1 if variant.holds else journey + rng.randint(0, 1)
    lines = [floors[0], f"G F (call & {floors[0]})", f"G (call -> F<={deadline} {floors[-1]})"]
    for i, (floor, stop) in enumerate(zip(floors, stops, strict=True)):
        lines.append(f"G ({floor} -> X {some(floors[max(0, i - 1) : i + 2])})")
        lines.append(f"G (!{floor} & X {floor} -> X G<={stop} {floor})")
    return _text([*lines, *_exclusive(floors)])


def lamps(variant: Variant) -> str:
    """Each switch toggles two lamps, and all start dark. So an odd number of them is never lit."""
    n, rng = variant.size, variant.rng
    order = variant.shuffled(n)
    wiring = [(order[i], order[rng.randrange(i)]) for i in range(1, n)]
    wiring += rng.sample(list(combinations(range(n), 2)), n // 3)
    lit = rng.sample(range(n), 2 * rng.randint(1, (n - 1) // 2) + variant.holds)
    switches = [f"switch{k}" for k in range(len(wiring))]
    lines = [every(f"!lamp{i}" for i in range(n)), f"G ({some(switches)} -> ready)"]
    for i in range(n):
        pressed = some(switch for switch, ends in zip(switches, wiring, strict=True) if i in ends)
        lines.append(f"G ({pressed} <-> !(lamp{i} <-> X lamp{i}))")
    lines.append(f"F {every('!' * (i not in lit) + f'lamp{i}' for i in range(n))}")
    return _text([*lines, *_exclusive(switches), *_start_up(variant.delay)])


def _exclusive(atoms: list[str]) -> list[str]:
    return [f"G ({atom} -> !{some(atoms[:i])})" for i, atom in enumerate(atoms) if i]


def _start_up(delay: int) -> list[str]:
    """A binary timer must run down before the system is `ready`, which makes every witness long."""
    bits = [f"timer{i}" for i in range(delay.bit_length())]
    lines = [every("!" * (1 - delay // 2**i % 2) + bit for i, bit in enumerate(bits))]
    for i, bit in enumerate(bits):
        borrows = every(["tick", "!ready", *(f"!{lower}" for lower in bits[:i])])
        lines.append(f"G ({borrows} <-> !({bit} <-> X {bit}))")
    return [*lines, f"G (ready <-> !{some(bits)})", "F ready"]


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
