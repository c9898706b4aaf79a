"""CTL with fairness on BDDs (Burch, Clarke, McMillan, Dill and Hwang 1990), and paths that show a failure.

Every set lies within the reachable fair states. Operators are rewritten to EX, EU and EG before hints
apply, since a hint bounds only those in a known direction.
"""

from __future__ import annotations

from collections.abc import Sequence

from riata.encodings.bdd.space import Bdd
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.paths import Path
from riata.frontends.smv.linear import Signed, is_conjunction, polarities, signed_operands
from riata.frontends.smv.syntax import CTL_OPERATORS
from riata.system.terms import TEMPORAL, Term, skeleton


class Labelling:
    def __init__(
        self, fixpoints: Fixpoints, fair: Bdd, formula: int, earlier: Labelling | None = None
    ) -> None:
        """`earlier` is for global hints: on a smaller relation, its least fixpoints are lower bounds."""
        self._fixpoints, self._fair, self._formula = fixpoints, fair, formula
        self._space = fixpoints.relation.space
        self._terms: Sequence[Term] = self._space.session.terms
        self._sets: dict[int, Bdd] = {}
        self._least: dict[int, Bdd] = dict(earlier._least) if earlier else {}
        self._greatest: dict[int, Bdd] = {}
        for number in skeleton(self._terms, formula):
            is_atom = not self._terms[number].uses & TEMPORAL
            self._sets[number] = fair & self._space.of(number) if is_atom else self._evaluate(number)

    def where(self, term: int, truth: bool) -> Bdd:
        return self._sets[term] if truth else self._fair & ~self._sets[term]

    def show_failure(self, path: Path) -> None:
        """Extend a path that ends where the formula is false, as far as one path can show why."""
        showable: set[Signed] = set()
        for number, truth in polarities(self._terms, self._formula, positive=False):
            term = self._terms[number]
            if term.op in CTL_OPERATORS:
                shows = (term.op[0] == "E") == truth
            else:
                shows = not showable.isdisjoint(signed_operands(term, truth))
            showable.update([(number, truth)] * shows)
        claims = [(self._formula, False)]
        while claim := next((claim for claim in claims if claim in showable), None):
            claims = self._show(path, claim, showable)

    def _evaluate(self, number: int) -> Bdd:
        op, args, fair = self._terms[number].op, self._terms[number].args, self._fair
        if op in CTL_OPERATORS:
            witnessed = self._witnessed(number)
            return witnessed if op[0] == "E" else fair & ~witnessed
        left, right = self._sets[args[0]], self._sets[args[-1]]
        connect = {"!": Bdd.nand, "&": Bdd.__and__, "|": Bdd.__or__, "xor": Bdd.__xor__, "->": Bdd.imp}
        return fair & connect.get(op, Bdd.equiv)(left, right)

    def _witnessed(self, number: int) -> Bdd:
        """Where an E formula is true, or an A formula false."""
        op, (before, goal), found = self._terms[number].op, self._legs(number), self._space.false
        if op[1] == "X":
            return self._fair & self._fixpoints.relation.preimage(goal)
        if op not in ("EG", "AF"):
            found = self._least[number] = self._fixpoints.exists_until(
                before, goal | self._least.get(number, found)
            )
        if op in ("EG", "AF", "AU"):
            self._greatest[number] = self._fixpoints.exists_always(before if op == "AU" else goal)
            found |= self._greatest[number]
        return found

    def _legs(self, number: int) -> tuple[Bdd, Bdd]:
        """What a witness passes through, and what it arrives at."""
        term = self._terms[number]
        sets = [self.where(operand, term.op[0] == "E") for operand in term.args]
        if term.op == "AU":
            return sets[1], sets[0] & sets[1]
        return (sets[0], sets[1]) if term.op == "EU" else (self._fair, sets[0])

    def _show(self, path: Path, claim: Signed, showable: set[Signed]) -> list[Signed]:
        """Take one operator apart. Returns what then holds at the path's end."""
        number, truth = claim
        term = self._terms[number]
        operands = signed_operands(term, truth)
        if term.op in CTL_OPERATORS:
            before, goal = self._legs(number)
            if term.op[1] == "X":
                path.step(goal)
            elif number in self._least and path.narrow(self._least[number]):
                path.walk(goal, before)
            else:
                path.circle(self._greatest[number], self._fixpoints.justice)
                return []
            return operands if term.op == "AU" else operands[-1:]
        if term.op in ("&", "|", "->") and not is_conjunction(term.op, truth):
            # One operand is enough: an atom shows itself, and otherwise one that a path can show is best.
            operands.sort(key=lambda o: (bool(self._terms[o[0]].uses & TEMPORAL), o not in showable))
            return [next(operand for operand in operands if path.narrow(self.where(*operand)))]
        return [operand for operand in operands if path.narrow(self.where(*operand))]
