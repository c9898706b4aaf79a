"""Kripke structures as Graphviz drawings. Names stay text: nodes are numbered and labels escaped."""

from __future__ import annotations

from pathlib import Path

from riata.models.kripke import Kripke


def dot_label(*lines: str) -> str:
    """A quoted DOT string that shows these lines as they are."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"} | dict.fromkeys(map(chr, range(32)), " ")
    table = str.maketrans(escapes)
    return '"' + "\\n".join(line.translate(table) for line in lines) + '"'


def write(model: Kripke, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("digraph kripke {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n")
        for state in range(model.states):
            labels = "{" + ", ".join(model.step(state).labels or ()) + "}"
            file.write(f"  {state} [label={dot_label(model.name(state), labels)}];\n")
        for state in model.initial:
            file.write(f"  start{state} [shape=point];\n  start{state} -> {state};\n")
        for edge, (source, target) in enumerate(zip(model.sources(), model.indices, strict=True)):
            weight = "" if model.probabilities is None else f' [label="{model.probabilities[edge]:.15g}"]'
            file.write(f"  {source} -> {target}{weight};\n")
        file.write("}\n")
