"""The report as HTML. A page of its own and the web service's Compare page hold the same content."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from riata.learners.laboratory import plots
from riata.rounding import percent_text

TEMPLATES = Path(__file__).parents[1] / "templates"
SHIPPED_FIGURES = Path(__file__).parents[1] / "weights" / "report.json"


def whole_page(figures: Mapping[str, Any]) -> str:
    """It loads nothing else."""
    return _render("report.html", figures, level=2)


def shipped_content(level: int) -> str:
    """For a page that links `report.css`. Its headings start at `level`."""
    return _render("content.html", json.loads(SHIPPED_FIGURES.read_bytes()), level)


def percent(share: float | None) -> str:
    """A share of counted problems. The end of an interval may miss 0 or 1 by a rounding error."""
    return "–" if share is None else percent_text(share, is_exact=round(share, 12) in (0, 1))


def signed_percent(share: float | None) -> str:
    """A difference or a gain, which may lie outside 0 to 1."""
    return "–" if share is None else f"{share:+.1%}"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.999 else f"{seconds:.3g} s"


def _render(template: str, figures: Mapping[str, Any], level: int) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"percent": percent, "duration": _duration, "band": plots.band_name}
    environment.filters["signed"] = signed_percent
    return environment.get_template(template).render(figures, plots=plots.all_plots(figures), level=level)
