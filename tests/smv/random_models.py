"""Random small SMV programs that use most of the language."""

VARIABLES = {"a": "boolean", "b": "boolean", "x": "0..4", "e": "{p, q, r}", "w": "unsigned word[2]"}


def atom(rng, inputs=False, later=False):
    choices = ["a", "b", "!a", f"x = {rng.randrange(5)}", f"x > {rng.randrange(4)}", "x mod 2 = 1"]
    choices += [f"e = {rng.choice('pqr')}", "e in {p, q}", f"w < 0ud2_{rng.randrange(1, 4)}"]
    choices += ["i", "!i"] * inputs + ["next(a)", "next(x) > x", "next(e) != e"] * later
    return f"({rng.choice(choices)})"


def condition(rng, inputs=False, later=False):
    left, right = atom(rng, inputs, later), atom(rng, inputs, later)
    return rng.choice([left, f"({left} | {right})", f"({left} & {right})", f"({left} xor {right})"])


def value(rng, name, inputs):
    if VARIABLES[name] == "boolean":
        return rng.choice([condition(rng, inputs), condition(rng, inputs), "{TRUE, FALSE}", f"!{name}"])
    return rng.choice(
        {
            "x": ["(x + 1) mod 5", "(x + 1) mod 5", "x / 2", "{0, x}", "1..2", "4 - x"],
            "e": ["p", "q", "r", "{p, r}", "e"],
            "w": ["w + 0ud2_1", "w - 0ud2_1", "!w", "w >> 1"],
        }[name]
    )


def assignments(rng, names):
    return " ".join(
        f"next({name}) := case {condition(rng, True)} : {value(rng, name, True)};"
        f" TRUE : {value(rng, name, True)}; esac;"
        for name in names
    )


def program(rng, compassion=True):
    declarations = " ".join(f"{name} : {kind};" for name, kind in VARIABLES.items())
    lines = [f"MODULE main IVAR i : boolean; VAR {declarations}"]
    lines += ["ASSIGN init(x) := 0; init(e) := p; init(w) := 0ud2_0;", "init(a) := FALSE;" * rng.randrange(2)]
    if rng.random() < 0.25:
        lines += [
            assignments(rng, "bw"),
            "VAR one : process m(a, b, x, e, w, i); two : process n(a, b, x, e, w, i);",
        ]
        lines += ["FAIRNESS one.running" * rng.randrange(2)]
        tail = [
            f"MODULE {m}(a, b, x, e, w, i) ASSIGN {assignments(rng, vs)}"
            for m, vs in (("m", "ax"), ("n", "xe"))
        ]
    else:
        lines, tail = [*lines, assignments(rng, [name for name in VARIABLES if rng.random() < 0.9])], []
    extras = [f"TRANS {condition(rng, True, True)} | {atom(rng)}", f"INVAR {atom(rng)} | {atom(rng)} | x = 0"]
    extras += [f"FAIRNESS {condition(rng, True)}", f"JUSTICE {atom(rng)}"]
    extras += [f"COMPASSION ({atom(rng)}, {atom(rng)})"] * compassion
    return "\n".join([*tail, *lines, *(extra for extra in extras if rng.random() < 0.25), ""])


def ltl(rng, depth, past=True, bounds=True):
    if depth == 0:
        return atom(rng, inputs=True, later=past and bounds and rng.random() < 0.2)
    left, right = (ltl(rng, rng.choice([depth - 1, rng.randrange(depth)]), past, bounds) for _ in "lr")
    prefixes = [
        *"XFGFG!",
        *"YZHO" * past,
        *["F [1,2]", "G [0,2]"] * bounds,
        *["O [1,2]", "H [0,1]"] * past * bounds,
    ]
    if rng.random() < 0.55:
        return f"({rng.choice(prefixes)} {left})"
    return f"({left} {rng.choice([*'UUV&||', '->', '<->', 'xor', *'ST' * past])} {right})"


def ctl(rng, depth, quantifiers="AE"):
    if depth == 0:
        return atom(rng)
    left, right = (ctl(rng, rng.choice([depth - 1, rng.randrange(depth)]), quantifiers) for _ in "lr")
    q = rng.choice(quantifiers)
    choices = [f"{q}X {left}", *[f"{q}F {left}", f"{q}G {left}"] * 2, f"{q} [{left} U {right}]"]
    choices += [f"{left} & {right}", f"{left} | {right}", f"{atom(rng)} -> {right}"]
    choices += [f"{q}BF 1..2 {left}", f"{q}BG 0..2 {left}", f"{q} [{left} BU 1..3 {right}]"]
    choices += [f"!{left}", f"{left} <-> {right}"] * (len(quantifiers) == 2)
    return f"({rng.choice(choices)})"


def specifications(rng, each, bounds=True):
    """In the order in which NuSMV reports them."""
    lines = [f"CTLSPEC {ctl(rng, 3)}" for _ in range(each)]
    lines += [f"LTLSPEC {ltl(rng, 3, rng.random() < 0.5, bounds)}" for _ in range(each)]
    lines += [f"INVARSPEC {condition(rng, True, True)} | {atom(rng)} | {atom(rng)}" for _ in range(each // 2)]
    return "\n".join([*lines, ""])


def number(rng, depth):
    """An integer expression over x : -5..6, y : 3..9 and z : {-2, 0, 7}, which may fail."""
    if depth == 0:
        return rng.choice(
            ["x", "y", "z", f"({rng.randrange(-4, 9)})", "toint(u)", "toint(s)", "t[x]", "t[y mod 3]"]
        )
    left, right, test = number(rng, depth - 1), number(rng, rng.randrange(depth)), truth(rng, depth - 1)
    choices = [f"{left} {op} {right}" for op in ("+", "-", "*", "/", "mod")]
    choices += [f"- {left}", f"abs({left})", f"min({left}, {right})", f"max({left}, {right})"]
    choices += [f"{test} ? {left} : {right}", f"case {test} : {left}; x < 5 : {right}; esac"]
    return f"({rng.choice([*choices, f'count({test}, x > 0)', f'{left} * 1000000007'])})"


def word(rng, depth, signed):
    """A word of three bits, over u and s."""
    if depth == 0:
        return rng.choice(["s" if signed else "u", f"0{'us'[signed]}b3_{rng.randrange(8):03b}"])
    left, right, other = (
        word(rng, depth - 1, signed),
        word(rng, depth - 1, signed),
        word(rng, depth - 1, not signed),
    )
    cast = "signed" if signed else "unsigned"
    choices = [f"{left} {op} {right}" for op in ("+", "-", "*", "/", "mod", "&", "|", "xor", "xnor", "->")]
    choices += [f"- {left}", f"!{left}", f"{cast}({other})", f"{left} << (y - 3)", f"{left} >> u[1:0]"]
    choices += [
        f"{cast * signed}(({left} :: {other})[4:2])",
        f"resize(extend({left}, 2) * resize({right}, 5), 3)",
    ]
    return f"({rng.choice([*choices, f'resize(resize({left}, 2), 3)', f'{left} >> 1'])})"


def truth(rng, depth):
    order, signed = rng.choice(["=", "!=", "<", "<=", ">", ">="]), rng.random() < 0.5
    choices = [
        f"{number(rng, depth)} {order} {number(rng, 0)}",
        f"{word(rng, depth, signed)} {order} {word(rng, 0, signed)}",
    ]
    choices += [
        f"{number(rng, depth)} in ({{1, x}} union 3..5)",
        rng.choice(["m = x", "m in {k, 2}", "(x > 0 ? m : z) = 2"]),
    ]
    if depth:
        choices += [
            f"{truth(rng, depth - 1)} {rng.choice(['&', '|', '->', 'xor'])} {truth(rng, depth - 1)}"
        ] * 2
    return f"({rng.choice(choices)})"


EXPRESSION_MODEL = """MODULE main
VAR x : -5..6; y : 3..9; z : {-2, 0, 7}; u : unsigned word[3]; s : signed word[3]; m : {k, 2, -1};
DEFINE t := [4, y, -1];
"""


def irregular_program(rng):
    """Over the same variables, but with wires, free and frozen ones, and initial states in every form."""
    kinds = VARIABLES | {"x": rng.choice(["0..4", "0..4", "-2..4", "{0, 1, 2, 3, 4, 9}"])}
    frozen = [name for name in kinds if rng.random() < 0.1]
    lines = ["MODULE main IVAR i : boolean;"]
    lines += [f"{'FROZEN' * (name in frozen)}VAR {name} : {kind};" for name, kind in kinds.items()]
    values = {
        "x": ["0", "3", "{1, 4}", "1..3"],
        "e": ["p", "{q, r}", "x > 1 ? q : {p, r}"],
        "w": ["0ud2_1", "e = p ? 0ud2_2 : 0ud2_3"],
        "a": ["FALSE", "x = 3", "w = 0ud2_2 ? {TRUE, FALSE} : e = q"],
        "b": ["TRUE", "!a", "x > 0 ? a : {TRUE, FALSE}"],
    }
    following = {
        "x": ["x < 4 & x >= 0 ? x + 1 : 0", "i ? x : {0, 2}"],
        "e": ["e = p ? {p, q} : e = q ? r : p", "next(x) > x ? q : e"],
        "w": ["w + 0ud2_1", "next(e) = p ? w : !w"],
        "a": [condition(rng, True), "next(w) < w"],
        "b": [condition(rng, True), "next(a) xor b"],
    }
    for name, choices in values.items():
        if name not in frozen and rng.random() < 0.2:
            lines.append(f"ASSIGN {name} := {rng.choice(choices)};")
            continue
        lines += [f"ASSIGN init({name}) := {rng.choice(choices)};"] * (rng.random() < 0.7)
        lines += [f"ASSIGN next({name}) := {rng.choice(following[name])};"] * (
            name not in frozen and rng.random() < 0.8
        )
    extras = [f"TRANS {condition(rng, True, True)} | {atom(rng)}", f"INVAR {atom(rng)} | {atom(rng)}"]
    extras += [
        f"INIT {condition(rng)}",
        f"INIT {rng.choice(['x > 4', 'e != p & e != q & e != r', 'x != 0'])} | a",
    ]
    extras += [f"FAIRNESS {condition(rng, True)}", f"COMPASSION ({atom(rng)}, {atom(rng)})"]
    return "\n".join([*lines, *(extra for extra in extras if rng.random() < 0.3), ""])


def linear_specifications(rng):
    """One of each kind that has its own way to a circuit."""
    p, q, r = (condition(rng) for _ in range(3))
    on_moves = f"{condition(rng, True, True)} | {atom(rng)} | {atom(rng)}"
    lines = [f"CTLSPEC AG ({p} | {q} | {r})", f"CTLSPEC AG ({p} -> AF {q}) & A [{r} U {q} | {p}]"]
    lines += [f"LTLSPEC G ({on_moves})", f"LTLSPEC G ({p} -> X ({q} | Y {r}))", f"LTLSPEC {ltl(rng, 3)}"]
    lines += [f"LTLSPEC G F {atom(rng, True, True)} -> {ltl(rng, rng.randrange(1, 3))}"]
    return "\n".join([*lines, f"INVARSPEC {p} | {q} | {atom(rng)}", f"INVARSPEC {on_moves}", ""])
