"""Turns a NumPy archive or PRISM's pair of files into JSON, which the page's editor can show."""

from __future__ import annotations

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct

from riata import limits
from riata.errors import InputError
from riata.frontends import formats, json_format, losses
from riata.models.kripke import Kripke
from riata.options import Options
from riata.server.queries import Problem, read
from riata.server.settings import Settings

_LEAST_TRANSITION_BYTES = len('    ["0", "0"],')


class _Files(Struct):
    """What the files hold, under their extensions. Their names stay in the browser."""

    npz: bytes | None = None
    tra: str = ""
    lab: str = ""


def convert(query: Problem, options: Options, settings: Settings) -> dict[str, Any]:
    model = _loaded(read(query.model, _Files))
    limits.require_at_most(model.states, settings.max_states, "states")
    # The page sends the text back with each check.
    if len(model.indices) * _LEAST_TRANSITION_BYTES <= settings.max_body:
        text = json_format.text_of(model)
        if len(json.dumps(text, ensure_ascii=False).encode()) <= settings.max_body:
            return {"text": text, "losses": list(losses.of_document(model))}
    raise InputError(f"as JSON, this model is larger than the limit of {settings.max_body:,} bytes")


def _loaded(files: _Files) -> Kripke:
    """An error's source is the extension of the file at fault."""
    texts = {"tra": files.tra.encode(), "lab": files.lab.encode()}
    contents = texts if files.npz is None else {"npz": files.npz}
    with TemporaryDirectory(prefix="riata-") as folder:
        paths = [Path(folder, f"model.{extension}") for extension in contents]
        for path, content in zip(paths, contents.values(), strict=True):
            path.write_bytes(content)
        try:
            model = formats.load(paths[0])
        except InputError as error:
            error.source = Path(error.source or paths[0]).suffix[1:]
            raise
    assert isinstance(model, Kripke)
    return model
