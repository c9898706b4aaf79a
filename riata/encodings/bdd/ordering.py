"""Variable orders, from the model's structure alone.

Wide variables that meet in arithmetic, a comparison or an assignment have their bits interleaved, or else
their relation is exponential. The blocks that result stay as declared, or are pulled towards the
blocks with which they share constraints (FORCE: Aloul, Markov and Sakallah 2003).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from riata.encodings.bdd.space import indices_of
from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.gates import Bit
from riata.system.limits import WORD_WIDTH
from riata.system.terms import conjuncts, subterms
from riata.system.transition_system import SELECTOR, System

_FORCE_ROUNDS = 30
_ALIGNED = {"[]": slice(1, None), "read": slice(0), "write": slice(0)}
_ALIGNED |= dict.fromkeys(["<<", ">>", "shl", "lshr", "ashr"], slice(1))
"""The operands whose bits line up with the result's, where not all do."""
Block = list[int]


def candidate_orders(blaster: Blaster, system: System) -> Iterator[list[Bit]]:
    """Distinct orders, the most promising first."""
    seen = []
    supports = _supports(blaster, system)
    for wide in (5, 2, 10, WORD_WIDTH + 1):
        declared = _blocks(blaster, system, wide)
        for blocks in (declared, _forced(declared, supports, system)):
            if (order := [bit for block in blocks for bit in _interleaved(blaster, block)]) not in seen:
                seen.append(order)
                yield order


def like(order: list[Bit], known: Sequence[tuple[str, int]], system: System) -> list[Bit]:
    """The order of another cone, by name and position. Any other bit follows its neighbour in `order`."""
    places, place, keys = {bit: place for place, bit in enumerate(known)}, -1, {}
    for bit in order:
        keys[bit] = place = places.get((system.variables[bit.variable].name, bit.position), place)
    return sorted(order, key=keys.__getitem__)


def _blocks(blaster: Blaster, system: System, wide: int) -> list[Block]:
    """Each block stands where its last variable was declared. Control by inputs is first, and arrays last."""
    leader = list(range(len(system.variables)))

    def find(variable: int) -> int:
        while leader[variable] != variable:
            leader[variable] = leader[leader[variable]]
            variable = leader[variable]
        return variable

    carried: dict[int, int] = {}
    """For a term: one of the wide variables whose bits flow into its own."""
    for number, term in enumerate(blaster.terms):
        if term.op in ("var", "next"):
            if term.type.kind in ("integer", "word") and blaster.code(term.value).width >= wide:
                carried[number] = term.value
            continue
        operands = term.args[_ALIGNED.get(term.op, slice(None))]
        if sources := [find(carried[operand]) for operand in operands if operand in carried]:
            for source in sources:
                leader[source] = max(sources)
            if term.type.kind != "boolean":
                carried[number] = sources[0]
    blocks, arrays = defaultdict[int, Block](list), Block()
    for variable in range(len(leader)):
        (arrays if system.variables[variable].type.shape else blocks[find(variable)]).append(variable)
    ordered = sorted(blocks.values(), key=lambda block: (not _is_control(system, block), block[-1]))
    return [*ordered, arrays] if arrays else ordered


def _is_control(system: System, block: Block) -> bool:
    return len(block) == 1 and system.variables[block[0]].is_input


def _interleaved(blaster: Blaster, block: Block) -> list[Bit]:
    bits = [Bit(variable, position) for variable in block for position in range(blaster.code(variable).width)]
    return sorted(bits, key=lambda bit: -bit.position)


def _supports(blaster: Blaster, system: System) -> list[list[int]]:
    """The variables of each conjunct of the relation."""
    terms, parts = blaster.terms, conjuncts(blaster.terms, [*system.transition, *system.invariant])
    masks: dict[int, int] = {}
    for number in subterms(terms, parts):
        masks[number] = 1 << terms[number].value if terms[number].op in ("var", "next") else 0
        for operand in terms[number].args:
            masks[number] |= masks[operand]
    return [list(indices_of(masks[number])) for number in sorted(parts)]


def _forced(blocks: list[Block], supports: Sequence[Sequence[int]], system: System) -> list[Block]:
    block_of = {variable: number for number, block in enumerate(blocks) for variable in block}
    edges = [edge for support in supports if len(edge := sorted({block_of[v] for v in support})) > 1]
    order = list(range(len(blocks)))
    for _ in range(_FORCE_ROUNDS):
        place = {block: position for position, block in enumerate(order)}
        pull, weight = [1e-6 * place[block] for block in range(len(blocks))], [1e-6] * len(blocks)
        for edge in edges:
            centre, strength = sum(place[block] for block in edge) / len(edge), 1 / (len(edge) - 1)
            for block in edge:
                pull[block] += centre * strength
                weight[block] += strength
        order = [block for _, block in sorted((pull[block] / weight[block], block) for block in order)]
    is_selector = [system.variables[block[0]].name == SELECTOR for block in blocks]
    return [blocks[number] for number in sorted(order, key=lambda number: not is_selector[number])]
