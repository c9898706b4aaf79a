"""Mutual exclusion and arbitration, in SMV."""

from __future__ import annotations

from riata.learners.hard_data.programs.writing import Module, Variant, at_most_one, cases, every, some


def filter_lock(variant: Variant) -> str:
    """Peterson's lock for n processes (1981). The fault: at one level, a process names the wrong victim."""
    n, module = variant.size, Module()
    names, slip = variant.shuffled(n), (variant.rng.randrange(n), variant.rng.randrange(1, n))
    for level in range(1, n):
        module.number(f"victim{level}", n - 1)
    for i in range(n):
        module.number(f"level{i}", n - 1)
        module.variable(f"at{i}", "{climbing, yielding, waiting, critical}", "climbing")
    for i in range(n):
        at = f"at{i}"
        module.rule(f"{at} = climbing & level{i} < {n - 1}", {f"level{i}": f"level{i} + 1", at: "yielding"})
        module.rule(f"{at} = critical", {f"level{i}": 0, at: "climbing"})
        for level in range(1, n):
            here, victim = f"level{i} = {level}", f"victim{level}"
            name = names[i - (slip == (i, level) and not variant.holds)]
            module.rule(f"{at} = yielding & {here}", {victim: name, at: "waiting"})
            alone = every(f"level{j} < {level}" for j in range(n) if j != i)
            onwards = "critical" if level == n - 1 else "climbing"
            module.rule(f"{at} = waiting & {here} & ({victim} != {names[i]} | {alone})", {at: onwards})
    return module.text(f"INVARSPEC {at_most_one(f'at{i} = critical' for i in range(n))}")


def fischer(variant: Variant) -> str:
    """Fischer's timed lock (Lamport 1987). The fault: one process waits no longer than a write may take."""
    n, module, rng = variant.size, Module(), variant.rng
    slowest, hasty = variant.delay, rng.randrange(n)
    module.number("owner", n)
    for i in range(n):
        module.variable(f"at{i}", "{idle, writing, waiting, critical}", "idle")
        module.number(f"clock{i}", slowest + 2)
    for i in range(n):
        at, clock = f"at{i}", f"clock{i}"
        wait = slowest if i == hasty and not variant.holds else slowest + rng.randint(1, 2)
        module.rule(f"{at} = idle & owner = 0", {at: "writing", clock: 0})
        module.rule(f"{at} = writing", {at: "waiting", clock: 0, "owner": i + 1})
        module.rule(f"{at} = waiting & {clock} >= {wait}", {at: f"owner = {i + 1} ? critical : idle"})
        module.rule(f"{at} = critical", {at: "idle", "owner": 0})
    in_time = every(f"(at{i} = writing -> clock{i} < {slowest})" for i in range(n))
    module.rule(in_time, {f"clock{i}": f"min(clock{i} + 1, {slowest + 2})" for i in range(n)})
    return module.text(f"LTLSPEC G {at_most_one(f'at{i} = critical' for i in range(n))}")


def token_ring(variant: Variant) -> str:
    """A monitor replaces a token that seems lost. The fault: it times out just before the slowest round."""
    n, module = variant.size, Module()
    holding = [variant.rng.randint(1, 4) for _ in range(n)]
    longest, margin = sum(holding[1:]) + n - 1, variant.rng.randint(0, 1)
    timeout = longest - 1 + margin if variant.holds else longest - 2 - margin
    module.number("timer", timeout)
    module.update("token0", {"timer": 0})
    module.update(f"timer < {timeout}", {"timer": "timer + 1"})
    for i, most in enumerate(holding):
        module.inputs("boolean", f"release{i}")
        module.flag(f"token{i}", i == 0)
        module.number(f"held{i}", most)
        module.define(f"pass{i}", f"token{i} & (release{i} | held{i} = {most})")
        arrives = f"pass{i - 1}" if i else f"pass{n - 1} | !token0 & timer = {timeout}"
        module.update("TRUE", {f"token{i}": f"{arrives} | token{i} & !pass{i}"})
        module.update("TRUE", {f"held{i}": f"token{i} & !pass{i} ? held{i} + 1 : 0"})
    return module.text(f"INVARSPEC !(token0 & {some(f'token{i}' for i in range(1, n))})")


def round_robin(variant: Variant) -> str:
    """Under long load an arbiter polls in a second order. The fault: that order passes over a client."""
    n, module, rng = variant.size, Module(), variant.rng
    usual, loaded = (variant.shuffled(n) for _ in range(2))
    orders = [{order[i - 1]: order[i] for i in range(n)} for order in (usual, loaded)]
    watched = loaded[1]
    if not variant.holds:
        orders[1][loaded[0]] = loaded[2]
    module.lines += ["VAR done : boolean;", "FAIRNESS done"]
    module.number("polled", n - 1)
    for i in range(n):
        module.inputs("boolean", f"ask{i}")
        module.flag(f"request{i}")
        module.define(f"grant{i}", f"request{i} & polled = {i}")
        module.update("TRUE", {f"request{i}": f"request{i} ? !(grant{i} & done) : ask{i}"})
    module.watchdog(every(f"request{i}" for i in dict.fromkeys([watched, loaded[0]])), variant.delay)
    module.flag("overload")
    module.update("TRUE", {"overload": f"late | overload & request{watched}"})
    first, second = (cases(((f"polled = {i}", order[i]) for i in range(n)), 0) for order in orders)
    is_free = f"done | !{some(f'grant{i}' for i in range(n))}"
    module.update(is_free, {"polled": f"overload ? {second} : {first}"})
    request, grant = f"request{watched}", f"grant{watched}"
    forms = f"LTLSPEC G ({request} -> F {grant})", f"CTLSPEC AG ({request} -> AF {grant})"
    return module.text(rng.choice(forms))
