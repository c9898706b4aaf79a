"""`riata batch`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from riata.cli import flags
from riata.cli.flags import DEFAULTS
from riata.cli.terminal import BAD_INPUT, progress
from riata.options import Options

commands = typer.Typer()


@commands.command()
def batch(
    problems: Annotated[
        Path, typer.Argument(help="JSON Lines or CSV, with a model and a formula in each row.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The results, as JSON Lines; printed if not given.")
    ] = None,
    engine: flags.Engine = DEFAULTS.engine,
    device: flags.Device = DEFAULTS.device,
    timeout: flags.Timeout = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Complete the results of an interrupted run.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    logic: flags.Logic = DEFAULTS.logic,
    memory: flags.Memory = DEFAULTS.memory,
    states: flags.States = None,
    target: flags.Target = None,
    main: flags.Main = None,
    weights: flags.Weights = None,
    exact_length: flags.ExactLength = DEFAULTS.exact_length,
    settle_seconds: flags.SettleSeconds = DEFAULTS.settle_seconds,
    bound: flags.Bound = None,
    fair_choice: flags.FairChoice = True,
) -> None:
    """Check many problems, and write one result for each, in order. Exits with 2 if a row was bad."""
    from riata.batch.file_to_file import check_file
    from riata.batch.job import Job
    from riata.models.model import Reading

    options = Options(
        engine=engine,
        device=device,
        timeout=timeout,
        logic=logic.lower(),
        memory=memory,
        weights=weights,
        exact_length=exact_length,
        settle_seconds=settle_seconds,
        bound=bound,
        fair_choice=fair_choice,
    )
    job = Job(options, Reading(states=states, target=target, main=main), problems.absolute().parent)
    try:
        with progress("starting") as report:
            summary = check_file(problems, output, job, resume=resume, scheduler=scheduler, progress=report)
    except KeyboardInterrupt:
        if output:
            print("interrupted; --resume completes the results", file=sys.stderr)
        raise
    print(summary, file=sys.stderr)
    if summary.bad_rows:
        raise typer.Exit(BAD_INPUT)
