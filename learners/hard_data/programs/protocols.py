"""Distributed protocols, in SMV."""

from __future__ import annotations

from itertools import combinations

from riata.learners.hard_data.programs.writing import Module, Variant, at_most_one, every, some


def directory(variant: Variant) -> str:
    """German's cache protocol, whose home times out. It asks again; with the fault it forgets the sharer."""
    n, module = variant.size, Module()
    module.variable("serving", "{none, shared, exclusive}", "none")
    module.number("client", n - 1)
    module.flag("owned")
    for i in variant.shuffled(n):
        for name in ("cache", "asked"):
            module.variable(f"{name}{i}", "{none, shared, exclusive}", "none")
        module.variable(f"told{i}", "{none, shared, exclusive, invalidate}", "none")
        for name in ("ack", "sharer", "pending"):
            module.flag(f"{name}{i}")
    for i in range(n):
        cache, asked, told, ack, sharer, pending = (
            f"{name}{i}" for name in ("cache", "asked", "told", "ack", "sharer", "pending")
        )
        module.rule(f"{asked} = none & {cache} = none", {asked: "shared"})
        module.rule(f"{asked} = none & {cache} != exclusive", {asked: "exclusive"})
        taken = {f"pending{j}": f"sharer{j}" for j in range(n)}
        module.rule(
            f"serving = none & {asked} != none", taken | {"serving": asked, "client": i, asked: "none"}
        )
        conflict = "(serving = exclusive | serving = shared & owned)"
        module.rule(f"{told} = none & {pending} & {conflict}", {told: "invalidate", pending: "FALSE"})
        module.rule(f"{told} = invalidate & !{ack}", {told: "none", ack: "TRUE", cache: "none"})
        module.rule(f"{ack} & serving != none", {ack: "FALSE", sharer: "FALSE", "owned": "FALSE"})
        unshared = every(f"!sharer{j}" for j in range(n))
        for kind, condition in (("shared", "TRUE"), ("exclusive", unshared)):
            guard = f"serving = {kind} & client = {i} & {told} = none & !owned & {condition}"
            module.rule(
                guard, {told: kind, sharer: "TRUE", "serving": "none", "owned": "serving = exclusive"}
            )
            module.rule(f"{told} = {kind}", {cache: kind, told: "none"})
    slow = variant.rng.randrange(n)
    module.watchdog(f"serving = exclusive & sharer{slow} & rule mod 2 = 0", variant.delay)
    recovery = {f"pending{slow}": "TRUE"} if variant.holds else {f"sharer{slow}": "FALSE"}
    module.rule(f"late & serving = exclusive & sharer{slow} & told{slow} = none & !ack{slow}", recovery)
    pairs = ((i, j) for i in range(n) for j in range(n) if i != j)
    return module.text(f"INVARSPEC {every(f'(cache{i} = exclusive -> cache{j} = none)' for i, j in pairs)}")


def go_back_n(variant: Variant) -> str:
    """A sliding window over lossy channels. The fault: the window is as large as the range of its numbers."""
    numbers, module, rng = variant.size, Module(), variant.rng
    window, empty, slots = numbers - variant.holds, 2 * numbers, rng.randint(1, 3)
    start = rng.randrange(empty)
    # Frames are counted to twice the range, which the protocol does not see, to tell old ones from new.
    for name in ("base", "expected"):
        module.number(name, empty - 1, start)
    module.number("offset", window)
    module.number("ack", numbers, numbers)
    module.flag("confused")
    for slot in range(slots):
        module.number(f"frame{slot}", empty, empty)
        module.rule("TRUE", {f"frame{slot}": empty})
        if slot:
            module.rule("TRUE", {f"frame{slot}": f"frame{slot - 1}", f"frame{slot - 1}": empty})
    last = f"frame{slots - 1}"
    module.rule(f"offset < {window}", {"frame0": f"(base + offset) mod {empty}", "offset": "offset + 1"})
    module.rule("TRUE", {"offset": 0})
    accepted = {"expected": f"(expected + 1) mod {empty}", "confused": f"{last} != expected", last: empty}
    module.rule(f"{last} != {empty} & {last} mod {numbers} = expected mod {numbers}", accepted)
    module.rule("TRUE", {"ack": f"expected mod {numbers}"})
    moved = f"(base + (ack + {empty} - base) mod {numbers}) mod {empty}"
    module.rule(f"ack != {numbers}", {"base": moved, "offset": 0, "ack": numbers})
    return module.text("INVARSPEC !confused")


def election(variant: Variant) -> str:
    """Chang and Roberts' election (1979), settled after a quiet time. The fault: two ids may be the same."""
    n, module = variant.size, Module()
    pairs = list(combinations(range(n), 2))
    variant.rng.shuffle(pairs)
    # The correct variant states one pair twice, and the other does so in place of the last pair.
    distinct = [pairs[0], *pairs] if variant.holds else [pairs[0], pairs[1], *pairs[:-1]]
    for i in range(n):
        module.number(f"id{i}", n, None)
        module.variable(f"best{i}", f"0..{n}", f"id{i}")
        module.flag(f"leader{i}")
    module.lines += (f"INIT id{i} != id{j}" for i, j in distinct)
    sent = [
        module.rule("TRUE", {f"best{i}": f"max(best{i}, best{(i - 1) % n})"}) for i in variant.shuffled(n)
    ]
    module.watchdog(f"!{some(sent)}", variant.delay)
    for i in range(n):
        module.rule(f"late & best{(i - 1) % n} = id{i}", {f"leader{i}": "TRUE"})
    return module.text(f"INVARSPEC {at_most_one(f'leader{i}' for i in range(n))}")


def stabilising_ring(variant: Variant) -> str:
    """Dijkstra's ring (1974) settles on one privilege. The fault: n machines have fewer than n - 1 states."""
    n, module, rng = variant.size, Module(), variant.rng
    states = n - 1 + rng.randint(0, 1) if variant.holds else n - 2
    module.lines.append(f"VAR turn : 0..{n - 1};")
    for i in variant.shuffled(n):
        module.number(f"x{i}", states - 1, None)
        module.define(f"may{i}", f"x{i} != x{i - 1}" if i else f"x0 = x{n - 1}")
        module.update(f"turn = {i}", {f"x{i}": f"x{i - 1}" if i else f"(x0 + 1) mod {states}"})
    module.lines.append(f"INVAR {some(f'turn = {i} & may{i}' for i in range(n))}")
    return module.text(
        f"LTLSPEC {rng.choice(['F', 'G F', 'F G'])} {at_most_one(f'may{i}' for i in range(n))}"
    )
