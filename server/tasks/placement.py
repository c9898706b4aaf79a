"""Coordinates for a small graph, from Graphviz's `dot`.

Graphviz is told only sizes. The users' text goes round it, and the page sets it as text.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

import pygraphviz

Edge = tuple[int, int, int]
"""Source, target, and a number that sets it apart from others between them."""
Point = list[float]
_POINTS_PER_INCH = 72
_VIEW = (800, 520)


class Placement(NamedTuple):
    size: Point
    centres: dict[int, Point]
    routes: dict[Edge, dict[str, Any]]
    """The control points of an edge's `curve`, its arrow's `tip`, and where its label is `at`."""


def place(
    boxes: Mapping[int, Point], label_widths: Mapping[Edge, int], straight: Container[Edge]
) -> Placement:
    """Lay the boxes out in their order: left to right, or downwards if that fits the view better."""
    across = _placed(boxes, label_widths, straight, "LR")
    if _overflow(across) <= 1.2:
        return across
    return min(across, _placed(boxes, label_widths, straight, "TB"), key=_overflow)


def _overflow(placement: Placement) -> float:
    return max(side / room for side, room in zip(placement.size, _VIEW, strict=True))


def _placed(
    boxes: Mapping[int, Point], label_widths: Mapping[Edge, int], straight: Container[Edge], direction: str
) -> Placement:
    spacing = {"nodesep": 0.3, "ranksep": 0.5 if direction == "LR" else 0.3}
    graph = pygraphviz.AGraph(
        directed=True, strict=False, rankdir=direction, nslimit=5, mclimit=0.5, **spacing
    )
    for state, size in boxes.items():
        width, height = (side / _POINTS_PER_INCH for side in size)
        graph.add_node(state, shape="box", fixedsize=True, label="", width=width, height=height)
    # Left to itself, dot breaks cycles depth first, which draws a compact graph as a long chain.
    order = {state: number for number, state in enumerate(boxes)}
    ends = {edge: sorted(edge[:2], key=order.__getitem__) for edge in label_widths}
    for edge, width in label_widths.items():
        arrow = {
            "dir": "forward" if ends[edge][0] == edge[0] else "back",
            "weight": 4 if edge in straight else 1,
        }
        graph.add_edge(*ends[edge], key=str(edge), arrowsize=0.9, **arrow, **_room_for_label(width))
    graph.layout("dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return [round(x - left, 1), round(top - y, 1)]

    def route(edge: Edge) -> dict[str, Any]:
        drawn = graph.get_edge(*ends[edge], key=str(edge)).attr
        tip, *curve = map(point, drawn["pos"].split())
        at = point(drawn["lp"]) if drawn.get("lp") else None
        return {"curve": curve if ends[edge][0] == edge[0] else curve[::-1], "tip": tip, "at": at}

    centres = {state: point(graph.get_node(state).attr["pos"]) for state in boxes}
    return Placement([right - left, top - bottom], centres, {edge: route(edge) for edge in label_widths})


def _room_for_label(width: int) -> dict[str, str]:
    """An empty table of fixed size reserves the same room whatever fonts this machine has."""
    cell = f'<TD FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="16"></TD>'
    return {"label": f'<<TABLE BORDER="0" CELLSPACING="0"><TR>{cell}</TR></TABLE>>'} if width else {}
