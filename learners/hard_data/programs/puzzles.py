"""Puzzles in SMV, whose goal an invariant may put out of reach."""

from __future__ import annotations

from itertools import permutations
from math import gcd

from riata.learners.hard_data.programs.writing import Module, Variant, every, word


def sliding_tiles(variant: Variant) -> str:
    """Tiles are shuffled by legal moves. If two are then swapped, parity keeps the puzzle unsolved."""
    cells, module, rng = variant.size, Module(), variant.rng
    columns = rng.choice([2, 3]) if cells > 5 else 2
    edges = [(i, i + 1) for i in range(cells - 1) if (i + 1) % columns]
    edges += [(i, i + columns) for i in range(cells - columns)]
    moves, tiles, blank, before = edges + [(j, i) for i, j in edges], list(range(cells)), 0, -1
    for _ in range(variant.delay):
        onwards = [j for i, j in moves if i == blank and j != before] or [before]
        before, blank = blank, rng.choice(onwards)
        tiles[before], tiles[blank] = tiles[blank], 0
    if variant.holds:
        first, second = rng.sample([i for i in range(cells) if i != blank], 2)
        tiles[first], tiles[second] = tiles[second], tiles[first]
    for i, tile in enumerate(tiles):
        module.number(f"cell{i}", cells - 1, tile)
    for i, j in moves:
        module.rule(f"cell{i} = 0", {f"cell{i}": f"cell{j}", f"cell{j}": 0})
    return module.text(f"INVARSPEC !{every(f'cell{i} = {i}' for i in range(cells))}")


def jugs(variant: Variant) -> str:
    """Two jugs can measure just the multiples of their greatest common divisor. It asks either way round."""
    module, rng = Module(), variant.rng
    unit, small = rng.choice([3, 5, 7]), rng.randint(variant.size, variant.size * 5 // 4)
    large = rng.choice([n for n in range(small + 1, 2 * small) if gcd(n, small) == 1])
    asks_for_a_way = rng.random() < 0.5
    amount = unit * rng.randrange(1, small) + (variant.holds != asks_for_a_way) * rng.randrange(1, unit)
    width = (unit * (small + large)).bit_length()
    full, empty = {"a": word(width, unit * small), "b": word(width, unit * large)}, word(width, 0)
    for jug in full:
        module.register(jug, width)
    for jug, other in permutations(full):
        module.rule("TRUE", {jug: full[jug]})
        module.rule("TRUE", {jug: empty})
        module.define(f"from_{jug}", f"a + b <= {full[other]} ? {jug} : {full[other]} - {other}")
        module.rule("TRUE", {jug: f"{jug} - from_{jug}", other: f"{other} + from_{jug}"})
    goal = f"(b = {word(width, amount)})"
    return module.text(f"CTLSPEC EF {goal}" if asks_for_a_way else f"CTLSPEC AG !{goal}")
