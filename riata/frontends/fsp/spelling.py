"""Names as a formula has them. Inside Riata an index follows a dot, which FSP allows only before a word."""

from __future__ import annotations


def spelt(name: str) -> str:
    """A fluent, an action, or a set of actions in braces."""
    if name.startswith("{"):
        return f"{{{', '.join(map(spelt, name[1:-1].split(', ')))}}}"
    first, *rest = (f"[{part}]" if part.lstrip("-").isdigit() else part for part in name.split("."))
    form = "['{}]" if first[:1].isupper() else ".{}"
    return first + "".join(part if part.startswith("[") else form.format(part) for part in rest)
