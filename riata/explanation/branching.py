"""The chain of causes for CTL, where `truth` is that of each subformula in the run's states.

A run can show that an A formula is false or an E formula true (Clarke and Draghicescu 1988), and the chain
follows it as long as it does. Any other value rests on paths that the run does not take, and the chain ends
by saying so.
"""

from __future__ import annotations

from riata.evidence.kleene import FALSE, OPEN, TRUE, truth_on_path
from riata.explanation.causes import Cause, Causes
from riata.explanation.phrases import Phrases, as_code
from riata.kernels.compilation import Array
from riata.logic.formula import Counted, FormulaBuilder, Node, Op
from riata.logic.intervals import add_counted, interval_of
from riata.logic.parts import Parts
from riata.runtime.deadline import in_force

_DOES = {
    Op.NEXT: ("meets {0}{when}", " at its next step"),
    Op.EVENTUALLY: ("meets {0}{when}", ""),
    Op.ALWAYS: ("keeps {0} true{when}", " for ever"),
    Op.UNTIL: ("meets {1}{when} with {0} true until then", ""),
    Op.WEAK_UNTIL: ("keeps {0} true until it meets {1}{when}", ", or for ever"),
    Op.RELEASE: ("keeps {1} true up to a step with {0}{when}", ", or for ever"),
    Op.STRONG_RELEASE: ("keeps {1} true up to a step with {0}{when}", ""),
}
"""What a path does to meet each operator, and the `when` of one without a count."""
_TIMED = (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL)


class BranchingCauses(Causes):
    """`path` is what the quantifiers range over, such as `fair path`."""

    def __init__(self, parts: Parts, truth: Array, loop: int, path: str) -> None:
        super().__init__(parts, truth, loop)
        self._path = path
        self._shown: dict[int, Array] = {}

    def _behind(self, cause: Cause) -> Cause | None:
        node, position = cause.node, cause.position
        if self._quantifier(node) and not self._shows(node)[position]:
            is_settled_by_state = self._along(node, self.truth[:, position : position + 1], None)[0] != OPEN
            if not is_settled_by_state:
                return None
        return super()._behind(cause)

    def _recurring(self, cause: Cause) -> Cause | None:
        if not self._quantifier(cause.node) or not self._lasts(cause):
            return None
        return super()._recurring(cause) if self._shows(cause.node)[self._loop] else None

    def _first_of(self, operands: list[int], position: int) -> int:
        """A proposition shows itself."""
        return min(operands, key=lambda node: (self._temporal[node], -self._promise(node, position)))

    def _promise(self, node: int, position: int) -> int:
        """An operand that the run can show comes first."""
        pending, seen = [node], {node}
        while pending:
            if self._quantifier(part := pending.pop()):
                if self._shows(part)[position]:
                    return 3
            elif self._temporal[part]:
                fresh = set(self._nodes[part].operands) - seen
                seen |= fresh
                pending += fresh
        return super()._promise(node, position)

    def _ending(self, cause: Cause, phrases: Phrases) -> str:
        node, quantifier = self._nodes[cause.node], self._quantifier(cause.node)
        if not quantifier:
            return ""
        (form, when), (low, high) = _DOES[node.op], interval_of(node)
        if (low, high) != interval_of(Node(node.op)):
            distance = f"{low} or more" if high is None else f"{low}" if low == high else f"{low} to {high}"
            when = f" {distance} step{'s' * (distance != '1')} ahead"
            form = form if node.op in _TIMED else "does what it asks"
        does = form.format(*(as_code(phrases[operand]) for operand in node.operands), when=when)
        is_universal = cause.value != (quantifier is Op.SOME_PATH)
        paths = (("not every", "some"), ("no", "every"))[is_universal][cause.value]
        states = "that state" if cause.span == 1 else f"{'any' if paths == 'no' else 'each'} of those states"
        claim = f": {paths} {self._path} from {states} {does}"
        if is_universal:
            return f"{claim}, which one run cannot show" if cause.span == 1 else claim
        is_shown = self._shows(cause.node)[self.future(cause.position)[: cause.span]].all()
        return claim if is_shown else f"{claim}, which this run does not show"

    def _quantifier(self, number: int) -> Op | None:
        node = self._nodes[number]
        return node.quantifier if isinstance(node, Counted) else None

    def _shows(self, number: int) -> Array:
        """For each step, whether the rest of the run is a path that gives the subformula its value there."""
        if number not in self._shown:
            along = self._along(number, self.truth, self._loop if self._loop < self._steps else None)
            self._shown[number] = along == (TRUE if self._quantifier(number) is Op.SOME_PATH else FALSE)
        return self._shown[number]

    def _along(self, number: int, truth: Array, loop: int | None) -> Array:
        """The value of the temporal operator alone, on a path in which its operands have this truth."""
        node, builder = self._nodes[number], FormulaBuilder()
        atoms = [builder.atom(str(side)) for side in range(len(node.operands))]
        path = builder.build(add_counted(builder, node.op, atoms, *interval_of(node)))
        word = truth[[node.operands[int(atom)] for atom in path.atoms]].T
        return truth_on_path(path, word, loop, in_force())[-1]
