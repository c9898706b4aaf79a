"""An expression as text that means the same in the top module, whichever instance or PSLSPEC it stood in."""

from __future__ import annotations

from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.expression_parser import POWER, TIGHTEST
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.recursion import Call, run
from riata.frontends.smv.syntax import CONNECTIVES, Node

Text = tuple[str, int]
"""With the binding power of its outermost operator."""
_PRIMARY = TIGHTEST + 1


def expression_text(elaborator: Elaborator, node: Node, scope: Instance) -> Text:
    return run(_Printer(elaborator, scope).text(node))


class _Printer:
    def __init__(self, elaborator: Elaborator, scope: Instance) -> None:
        self._elaborator, self._scope = elaborator, scope

    def text(self, node: Node) -> Call[Text]:
        op, args = node.op, node.args
        if not args or (op == "." and text_of(node).strip("() ") in self._elaborator.hierarchy.constants):
            leaf = self._leaf(node)
            return leaf, TIGHTEST if leaf[0] == "-" else _PRIMARY
        if op in ("!", "neg"):  # two minus signs would begin a comment
            operand = yield self._within(args[0], TIGHTEST + (op == "neg"))
            return ("!" if op == "!" else "-") + operand, TIGHTEST
        if op in POWER:
            return (yield self._infix(node)), POWER[op]
        texts = []
        for place, operand in enumerate(args):
            texts.append((yield self._within(operand, _PRIMARY * (not place and op in (".", "[]", "[:]")))))
        if op == ".":
            return f"{texts[0]}.{node.value}".removeprefix("self."), _PRIMARY
        if op in ("[]", "[:]"):
            return f"{texts[0]}[{':'.join(texts[1:])}]", _PRIMARY
        if op == "case":
            arms = (f"{guard} : {value}; " for guard, value in zip(texts[::2], texts[1::2], strict=True))
            return f"case {''.join(arms)}esac", _PRIMARY
        return f"{{{', '.join(texts)}}}" if op == "set" else f"{op}({', '.join(texts)})", _PRIMARY

    def _infix(self, node: Node) -> Call[str]:
        """Connectives and comparisons inside one another get brackets that SMV does not need."""
        op, (first, *middle, last) = node.op, node.args
        power = POWER["=" if op in CONNECTIVES else op]
        is_chain = first.op == op and op in ("&", "|")
        left = yield self._within(first, 0 if is_chain else power + (op == "?" or POWER[op] == POWER["="]))
        right = yield self._within(last, power + (op not in CONNECTIVES))
        if middle:
            return f"{left} ? {(yield self._within(middle[0], power + 1))} : {right}"
        return f"{left}..{right}" if op == ".." else f"{left} {op} {right}"

    def _within(self, node: Node, power: int) -> Call[str]:
        text, own = yield self.text(node)
        return f"({text})" if own < power else str(text)

    def _leaf(self, node: Node) -> str:
        if node.op == "self" or (
            node.op == "name" and node.value not in self._elaborator.hierarchy.constants
        ):
            return self._elaborator.path(node, self._scope) or "self"
        if node.op in ("TRUE", "FALSE"):
            return node.op
        return str(node.value) if node.op in ("name", "number") else text_of(node).strip("(){}+ ")
