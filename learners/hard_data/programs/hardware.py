"""Data paths and counters, written with SMV's words. Most are miters: two designs that must agree."""

from __future__ import annotations

from math import prod

from riata.learners.hard_data.programs.writing import Module, Variant, cases, every, word


def fifo(variant: Variant) -> str:
    """A ring buffer against a shift register. After a long stall both drop an entry; the fault drops two."""
    depth, module, width = variant.size, Module(), variant.rng.randint(1, 3)
    module.inputs("boolean", "offer", "take")
    module.inputs(f"unsigned word[{width}]", "data")
    for name, largest in (("used", depth), ("head", depth - 1), ("tail", depth - 1)):
        module.number(name, largest)
    module.watchdog(f"used = {depth} & offer & !take & {module.heartbeat()}", variant.delay)
    module.define("pop", "used > 0 & (take | late)")
    module.define("push", f"used < {depth} & offer & !pop")
    module.update("push", {"used": "used + 1", "tail": f"(tail + 1) mod {depth}"})
    stride = f"(late & head = {variant.rng.randrange(depth)} ? {depth + 1 if variant.holds else 2} : 1)"
    module.update("pop", {"used": "used - 1", "head": f"(head + {stride}) mod {depth}"})
    for i in range(depth):
        module.register(f"ring{i}", width)
        module.register(f"line{i}", width)
        module.update(f"push & tail = {i}", {f"ring{i}": "data"})
        module.update(f"push & used = {i}", {f"line{i}": "data"})
        module.update("pop", {f"line{i}": f"line{min(i + 1, depth - 1)}"})
    oldest = cases(((f"head = {i}", f"ring{i}") for i in range(1, depth)), "ring0")
    return module.text(f"INVARSPEC used > 0 -> line0 = {oldest}")


def multiplier(variant: Variant) -> str:
    """Shift-and-add against an array. When busy it stops once the rest is zero; the fault overlooks a bit."""
    width, module, rng = variant.size, Module(), variant.rng
    wide = width + rng.randint(1, width)
    # The rest has only `width` bits, so it does no harm to overlook one above those.
    overlooked = rng.randrange(width, wide) if variant.holds else rng.randrange(width)
    zero, mask = word(wide, 0), word(wide, (1 << wide) - 1 - (1 << overlooked))
    module.inputs("boolean", "load")
    module.inputs(f"unsigned word[{width}]", "left", "right")
    for name in ("a", "b", "shifted", "rest", "total"):
        module.register(name, wide)
    module.number("steps", width)
    module.watchdog(module.heartbeat(), variant.delay)
    left, right = (f"extend({name}, {wide - width})" for name in ("left", "right"))
    module.update(
        "load", {"a": left, "b": right, "shifted": left, "rest": right, "total": zero, "steps": width}
    )
    module.define("stops", f"late & (rest & {mask}) = {zero}")
    module.update("stops", {"steps": 0})
    added = f"total + (bool(rest[0:0]) ? shifted : {zero})"
    stepped = {"total": added, "shifted": "shifted << 1", "rest": "rest >> 1", "steps": "steps - 1"}
    module.update("steps > 0 & !stops", stepped)
    return module.text("INVARSPEC steps = 0 -> total = a * b")


def sorter(variant: Variant) -> str:
    """Odd-even transposition sort needs n rounds. The fault: after many loads in a row it takes fewer."""
    n, module, width = variant.size, Module(), variant.rng.randint(1, 4)
    spare = variant.rng.randint(0, 1)
    module.inputs("boolean", "load")
    module.number("rounds", n + 1)
    module.watchdog(f"load & {module.heartbeat()}", variant.delay)
    module.update(
        "load", {"rounds": f"late ? {n + spare if variant.holds else n - 1 - spare} : {n + 1 - spare}"}
    )
    module.update("rounds > 0", {"rounds": "rounds - 1"})
    for i in range(n):
        module.inputs(f"unsigned word[{width}]", f"in{i}")
        module.register(f"key{i}", width)
        module.update("load", {f"key{i}": f"in{i}"})
    for i in range(n - 1):
        low, high = f"key{i}", f"key{i + 1}"
        module.update(f"rounds > 0 & rounds mod 2 = {i % 2} & {low} > {high}", {low: high, high: low})
    return module.text(f"INVARSPEC rounds = 0 -> {every(f'key{i} <= key{i + 1}' for i in range(n - 1))}")


def shift_register(variant: Variant) -> str:
    """An LFSR with x + 1 in its polynomial keeps its parity. So half of all patterns never come."""
    width, module, rng = variant.size, Module(), variant.rng
    taps = 1 + sum(1 << bit for bit in rng.sample(range(1, width), 2 * rng.randint(1, (width - 1) // 2)))
    pattern = seed = rng.randrange(1, 1 << width)
    for _ in range(variant.delay):
        pattern = (pattern << 1) % (1 << width) ^ taps * (pattern >> (width - 1))
    pattern ^= variant.holds << rng.randrange(width)
    module.inputs("boolean", "enable")
    module.register("bits", width, seed)
    module.update(f"!({module.heartbeat()})", {"bits": word(width, seed)})
    feedback = f"(bool(bits[{width - 1}:{width - 1}]) ? {word(width, taps)} : {word(width, 0)})"
    module.update("enable", {"bits": f"(bits << 1) xor {feedback}"})
    return module.text(f"INVARSPEC bits != {word(width, pattern)}")


def counters(variant: Variant) -> str:
    """A cascade of digits against a binary counter. The fault: the binary one wraps a step early or late."""
    module, rng = Module(), variant.rng
    radices = [rng.randint(2, 6), rng.randint(2, 6)]
    radices.append(max(2, round(variant.size / prod(radices))))
    last = prod(radices) - 1 + (not variant.holds) * rng.choice([-1, 1])
    module.inputs("boolean", "enable")
    module.define("clear", f"!({module.heartbeat()})")
    module.number("binary", last)
    module.update("clear", {"binary": 0})
    module.update("enable", {"binary": f"binary = {last} ? 0 : binary + 1"})
    for i, radix in enumerate(radices):
        module.number(f"digit{i}", radix - 1)
        module.update("clear", {f"digit{i}": 0})
        carry = every(["enable", *(f"digit{j} = {radices[j] - 1}" for j in range(i))])
        module.update(carry, {f"digit{i}": f"(digit{i} + 1) mod {radix}"})
    return module.text(f"INVARSPEC binary = 0 <-> {every(f'digit{i} = 0' for i in range(len(radices)))}")


def pipeline(variant: Variant) -> str:
    """A bypassed pipeline against its instruction set. A long stall drains it; the fault loses a result."""
    width, module, rng = variant.size, Module(), variant.rng
    count, operator = rng.randint(2, 3), rng.choice(["+", "-", "xor"])
    module.inputs("boolean", "stall", "immediate")
    module.inputs(f"0..{count - 1}", "first", "second", "goal")
    module.inputs(f"unsigned word[{width}]", "constant")
    module.flag("valid")
    module.number("target", count - 1)
    module.register("result", width)
    module.watchdog(f"stall & {module.heartbeat()}", variant.delay)

    def read(bank: str, index: str) -> str:
        return cases(((f"{index} = {i}", f"{bank}{i}") for i in range(1, count)), f"{bank}0")

    def computed(bank: str) -> str:
        return f"immediate ? constant : {read(bank, 'first')} {operator} {read(bank, 'second')}"

    odd_one = rng.randrange(count)
    for i in range(count):
        module.register(f"model{i}", width)
        module.register(f"file{i}", width)
        module.define(f"bypassed{i}", f"valid & target = {i} ? result : file{i}")
        module.update(f"!stall & goal = {i}", {f"model{i}": computed("model")})
        drains = "late" if i != odd_one else f"(late {'|' if variant.holds else '&'} immediate)"
        module.update(f"valid & target = {i} & (!stall | {drains})", {f"file{i}": "result"})
    module.update("!stall", {"valid": "TRUE", "target": "goal", "result": computed("bypassed")})
    module.update("late", {"valid": "FALSE"})
    return module.text(f"INVARSPEC valid -> result = {read('model', 'target')}")
