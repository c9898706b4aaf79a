"""The names by which traces and formulas know a circuit's signals."""

from __future__ import annotations

from collections import Counter

from riata.circuits.aig import Aig
from riata.circuits.symbols import Symbols


def variable_names(aig: Aig, symbols: Symbols) -> list[str]:
    """Of the inputs, then the latches: the symbol, or else `i3` or `l7`. A shared one becomes `name#l7`."""
    places = [*(f"i{n}" for n in range(aig.inputs)), *(f"l{n}" for n in range(aig.latches))]
    given = {**symbols.inputs, **{aig.inputs + n: name for n, name in symbols.latches.items()}}
    names = [given.get(number, place) for number, place in enumerate(places)]
    while len(counts := Counter(names)) < len(names):
        for number in given:
            names[number] += f"#{places[number]}" * (counts[names[number]] > 1)
    return names


def signal_literals(aig: Aig, symbols: Symbols) -> dict[str, int]:
    """Every name that stands for just one literal. Those of `variable_names` go before all others.

    Yosys joins the names of one wire with spaces, and puts `!` before those of a latch that it has inverted.
    """
    variables = dict(zip(variable_names(aig, symbols), range(2, 2 * aig.first_gate, 2), strict=True))
    by_place, by_symbol, by_word = dict[str, int](), set[tuple[str, int]](), set[tuple[str, int]]()
    for letter, table, literals in (
        ("i", symbols.inputs, range(2, 2 * aig.first_latch, 2)),
        ("l", symbols.latches, aig.latch_literals.tolist()),
        ("o", symbols.outputs, symbols.output_literals.tolist()),
        ("b", symbols.bad, aig.bad.tolist()),
        ("c", symbols.constraints, aig.constraints.tolist()),
        ("f", symbols.fairness, aig.fairness.tolist()),
    ):
        by_place |= {f"{letter}{position}": literal for position, literal in enumerate(literals)}
        for position, name in table.items():
            by_symbol.add((name, literals[position]))
            by_word |= {(w.removeprefix("!"), literals[position] ^ w.startswith("!")) for w in name.split()}
    for number, row in enumerate(aig.justice):
        by_place |= {f"j{number}.{position}": literal for position, literal in enumerate(row.tolist())}
    return by_place | _unambiguous(by_word) | _unambiguous(by_symbol) | variables


def _unambiguous(pairs: set[tuple[str, int]]) -> dict[str, int]:
    counts = Counter(name for name, _ in pairs)
    return {name: literal for name, literal in sorted(pairs) if name and counts[name] == 1}
