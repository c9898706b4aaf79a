"""CTL with fairness on BDDs (Burch, Clarke, McMillan, Dill and Hwang 1990), and paths that show a failure.

Every set lies within the given fair states. Operators are rewritten to EX, EU and EG before hints
apply, since a hint bounds only those in a known direction.
"""

from __future__ import annotations

from riata.encodings.bdd.space import Bdd
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.paths import Path
from riata.logic.formula import QUANTIFIERS, TEMPORAL, Formula, FormulaBuilder, Node, Op
from riata.logic.polarity import Signed, is_conjunction, polarities, signed_operands
from riata.system.propositions import propositions

_CONNECTIVES = {Op.NOT: Bdd.nand, Op.AND: Bdd.__and__, Op.OR: Bdd.__or__, Op.XOR: Bdd.__xor__}
_CONNECTIVES |= {Op.IMPLIES: Bdd.imp, Op.IFF: Bdd.equiv}


def with_until_alone(formula: Formula) -> Formula:
    """The same CTL formula with no R, W or M."""
    builder, copies = FormulaBuilder(), list[int]()
    for node in formula.nodes:
        path = formula.nodes[node.left] if node.op in QUANTIFIERS else None
        if path is None or path.op not in (Op.RELEASE, Op.WEAK_UNTIL, Op.STRONG_RELEASE):
            copies.append(builder.copy_node(formula, node, copies))
            continue
        left, right = copies[path.left], copies[path.right]
        if path.op is not Op.RELEASE:
            left, right = right, builder.add(Op.OR if path.op is Op.WEAK_UNTIL else Op.AND, left, right)
        if path.op is Op.STRONG_RELEASE:
            copies.append(builder.add(node.op, builder.add(Op.UNTIL, left, right)))
        else:
            until = builder.add(Op.UNTIL, builder.add(Op.NOT, left), builder.add(Op.NOT, right))
            copies.append(builder.add(Op.NOT, builder.add(QUANTIFIERS[node.op is Op.ALL_PATHS], until)))
    return builder.build(copies[-1])


class Labelling:
    def __init__(
        self, fixpoints: Fixpoints, fair: Bdd, formula: Formula, earlier: Labelling | None = None
    ) -> None:
        """`earlier` is for global hints: on a smaller relation, its least fixpoints are lower bounds."""
        self._fixpoints, self._fair, self._formula, self._nodes = fixpoints, fair, formula, formula.nodes
        self._space = fixpoints.relation.space
        self._plain = propositions(formula, self._space.system.terms)
        self._sets: dict[int, Bdd] = {}
        self._least: dict[int, Bdd] = dict(earlier._least) if earlier else {}
        self._greatest: dict[int, Bdd] = {}
        for number in dict(polarities(formula)):
            if number in self._plain:
                self._sets[number] = fair & self._space.of(self._plain[number])
            elif self._nodes[number].op not in TEMPORAL:
                self._sets[number] = self._evaluate(number)

    def where(self, number: int, truth: bool) -> Bdd:
        return self._sets[number] if truth else self._fair & ~self._sets[number]

    def show_failure(self, path: Path) -> None:
        """Extend a path that ends where the formula is false, as far as one path can show why."""
        showable: set[Signed] = set()
        for number, truth in polarities(self._formula, positive=False):
            node = self._nodes[number]
            if node.op in QUANTIFIERS:
                shows = (node.op is Op.SOME_PATH) == truth
            else:
                shows = not showable.isdisjoint(signed_operands(node, truth))
            showable.update([(number, truth)] * shows)
        claims = [(self._formula.root, False)]
        while claim := next((claim for claim in claims if claim in showable), None):
            claims = self._show(path, claim, showable)

    def _evaluate(self, number: int) -> Bdd:
        node, fair = self._nodes[number], self._fair
        if node.op in QUANTIFIERS:
            witnessed = self._witnessed(number)
            return witnessed if node.op is Op.SOME_PATH else fair & ~witnessed
        return fair & _CONNECTIVES[node.op](self._sets[node.left], self._sets[node.operands[-1]])

    def _operator(self, number: int) -> tuple[bool, Node]:
        """Whether the quantifier is E, and the temporal operator under it."""
        return self._nodes[number].op is Op.SOME_PATH, self._nodes[self._nodes[number].left]

    def _witnessed(self, number: int) -> Bdd:
        """Where an E formula is true, or an A formula false."""
        (exists, path), (before, goal), found = self._operator(number), self._legs(number), self._space.false
        if path.op is Op.NEXT:
            return self._fair & self._fixpoints.relation.preimage(goal)
        if endless := path.op is (Op.ALWAYS if exists else Op.EVENTUALLY):
            before = goal
        else:
            found = self._fixpoints.exists_until(before, goal | self._least.get(number, found))
            self._least[number] = found
        if endless or (path.op is Op.UNTIL and not exists):
            self._greatest[number] = self._fixpoints.exists_always(before)
            found |= self._greatest[number]
        return found

    def _legs(self, number: int) -> tuple[Bdd, Bdd]:
        """What a witness passes through, and what it arrives at."""
        exists, path = self._operator(number)
        sets = [self.where(operand, exists) for operand in path.operands]
        if path.op is not Op.UNTIL:
            return self._fair, sets[0]
        return (sets[0], sets[1]) if exists else (sets[1], sets[0] & sets[1])

    def _show(self, path: Path, claim: Signed, showable: set[Signed]) -> list[Signed]:
        """Take one operator apart. Returns what then holds at the path's end."""
        number, truth = claim
        node = self._nodes[number]
        if node.op in QUANTIFIERS:
            (exists, inner), (before, goal) = self._operator(number), self._legs(number)
            if inner.op is Op.NEXT:
                path.step(goal)
            elif number in self._least and path.narrow(self._least[number]):
                path.walk(goal, before)
            else:
                path.circle(self._greatest[number], self._fixpoints.justice)
                return []
            return signed_operands(inner, truth)[-1 if exists else 0 :]
        operands = signed_operands(node, truth)
        if node.op in (Op.AND, Op.OR, Op.IMPLIES) and not is_conjunction(node.op, truth):
            # One operand is enough: an atom shows itself, and otherwise one that a path can show is best.
            operands.sort(key=lambda operand: (operand[0] not in self._plain, operand not in showable))
            return [next(operand for operand in operands if path.narrow(self.where(*operand)))]
        return [operand for operand in operands if path.narrow(self.where(*operand))]
