"""`riata warm`."""

from __future__ import annotations

import time

import typer

from riata.cli import flags
from riata.cli.flags import DEFAULTS
from riata.options import Options

commands = typer.Typer()


@commands.command()
def warm(device: flags.Device = DEFAULTS.device) -> None:
    """Compile every kernel now, so that no later run waits for that. With a GPU, its kernels too."""
    from riata import warming

    started = time.monotonic()
    print("compiling kernels; from nothing this takes a few minutes", flush=True)
    warming.warm(Options(device=device).device, lambda group: print(f"  ready: {group}", flush=True))
    print(f"all kernels are compiled ({time.monotonic() - started:.0f} s)")
