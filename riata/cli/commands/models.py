"""`riata info` and `riata convert`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from riata.cli import flags
from riata.cli.flags import DEFAULTS
from riata.cli.terminal import print_json, printable, progress, table

commands = typer.Typer()


@commands.command()
def info(
    model: flags.ModelArgument,
    as_json: flags.Json = False,
    states: flags.States = None,
    target: flags.Target = None,
    main: flags.Main = None,
    device: flags.Device = DEFAULTS.device,
    timeout: flags.Timeout = None,
    memory: flags.Memory = DEFAULTS.memory,
) -> None:
    """Count the reachable states, transitions and dead ends."""
    from riata import api

    with progress("exploring the model") as report:
        reading = {"states": states, "target": target, "main": main}
        counts = asdict(
            api.info(model, device=device, timeout=timeout, memory=memory, progress=report, **reading)
        )
    sys.set_int_max_str_digits(0)  # a symbolic count may have thousands of digits
    if as_json:
        print_json(counts)
    else:
        rows = [
            [name.replace("_", " "), "not counted" if n is None else str(n)] for name, n in counts.items()
        ]
        print("\n".join(table(rows)))


@commands.command()
def convert(
    model: flags.ModelArgument,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A .json, .yaml, .npz, .dot or .smv file.")],
    states: flags.States = None,
    target: flags.Target = None,
    main: flags.Main = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = DEFAULTS.memory,
) -> None:
    """Write a model in the format that OUT's extension names, and warn of what that loses."""
    from riata import api

    with progress("converting the model") as report:
        reading = {"states": states, "target": target, "main": main}
        losses = api.write_converted(
            model, output, timeout=timeout, memory=memory, progress=report, **reading
        )
    for loss in losses:
        print(f"warning: {printable(loss)}", file=sys.stderr)
