"""`riata generate`, `riata train` and `riata compare`."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from riata.cli import flags
from riata.cli.terminal import logged_progress, printable, progress, table
from riata.errors import InputError

commands = typer.Typer()

Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
_EXACT_SECONDS = 2.0
_SIZES = "like 25, 10-500 or usual; if repeated, each problem takes one at random."


@commands.command()
def generate(
    output: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write the data set.")],
    family: Annotated[
        list[str] | None,
        typer.Option(help="paper, mixed, wide, locked, patterns or operators; may be repeated. All if none."),
    ] = None,
    count: Annotated[int, typer.Option(help="Problems of each family.")] = 1000,
    length: Annotated[
        list[str] | None, typer.Option(metavar="SIZE", help=f"Formula length, {_SIZES}")
    ] = None,
    states: Annotated[list[str] | None, typer.Option(metavar="SIZE", help=f"States, {_SIZES}")] = None,
    depth: Annotated[
        list[str] | None, typer.Option(metavar="SIZE", help=f"Steps of a lock, {_SIZES}")
    ] = None,
    holds_share: Annotated[
        float | None, typer.Option(help="The share of problems that hold; as they come if not given.")
    ] = None,
    validation_share: Annotated[float, typer.Option(help="The validation split's share.")] = 0.1,
    test_share: Annotated[float, typer.Option(help="The test split's share.")] = 0.1,
    seed: Seed = 0,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time to label each problem.")] = 2.0,
) -> None:
    """Make a data set of random problems, labelled by the exact engine."""
    from riata.learners import generation

    lists = {"families": family, "lengths": length, "states": states, "depths": depth}
    recipe = generation.Recipe(
        **{name: tuple(values) for name, values in lists.items() if values},
        count=count,
        holds_share=holds_share,
        validation_share=validation_share,
        test_share=test_share,
        seed=seed,
        timeout=timeout,
    )
    with progress("drawing problems") as report:
        counts = generation.generate(recipe, output, report or (lambda _: None))["counts"]
    rows = [[name, *map(str, tallies.values())] for name, tallies in counts.items()]
    print("\n".join(table([["family", *counts[rows[0][0]]], *rows])))
    print(f"wrote {printable(str(output))}; undecided problems were left out and replaced")


@commands.command()
def train(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="Data sets, or .jsonl rows with `holds`.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write weights.")],
    learner: Annotated[
        list[str] | None,
        typer.Option(
            help="xgboost, gnn, one stored learner such as gnn-circuit, or your own as FILE.py:NAME; "
            "may be repeated. xgboost and gnn if none."
        ),
    ] = None,
    seed: Seed = 0,
    rounds: Annotated[int, typer.Option(help="The most trees that XGBoost grows.")] = 1000,
    steps: Annotated[int, typer.Option(help="The most batches that the GNN sees.")] = 6000,
    threads: Annotated[int, typer.Option(help="CPU threads to train with.")] = 1,
    device: Annotated[
        str, typer.Option(metavar="auto|cpu|cuda", help="Where to train; auto takes a GPU if there is one.")
    ] = "auto",
    parameter: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A hyperparameter; may be repeated.")
    ] = None,
    validation_share: Annotated[
        float, typer.Option(help="The share of a .jsonl file's families to validate on.")
    ] = 0.2,
) -> None:
    """Train and calibrate learners. After a kill, the same command resumes from its checkpoint."""
    from riata.learners.course import Settings
    from riata.learners.laboratory import training

    parameters = dict(map(_parameter, parameter or []))
    settings = Settings(
        seed=seed, rounds=rounds, steps=steps, threads=threads, device=device, parameters=parameters
    )
    with logged_progress() as report:
        made = training.train(data, output, learner or ["xgboost", "gnn"], settings, report, validation_share)
    rows = [[card.learner, f"{card.validation_loss:.4f}"] for card in made]
    print("\n".join(table([["learner", "validation log loss"], *rows])))
    print(f"wrote {printable(str(output))}; use it with --weights")


@commands.command()
def compare(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...",
            help="Data sets (their test split), .jsonl rows with `holds`, or one .toml experiment.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The HTML report; JSON and CSV go beside it."),
    ] = Path("report.html"),
    weights: flags.Weights = None,
    learner: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE:NAME", help="Also run a learner of your own; MODULE may be a .py file."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The exact engine's time limit.")
    ] = _EXACT_SECONDS,
) -> None:
    """Compare learners with plain rules and the exact engine. An experiment trains them first."""
    from riata.learners.laboratory import comparison, experiments, report, report_tables

    is_experiment = any(path.suffix.lower() == ".toml" for path in data)
    if is_experiment and (len(data) > 1 or weights or learner or timeout != _EXACT_SECONDS):
        raise InputError(
            "an experiment's file names its data, learners and timeout; give only it and --output"
        )
    report.require_writable(output, data)
    with logged_progress() as tell:
        if is_experiment:
            figures = experiments.run(data[0], tell)
        else:
            figures = comparison.compare(data, weights, learner or [], timeout, tell)
    written = report.write(figures, output)
    print("\n\n".join("\n".join(table(rows)) for rows in report_tables.summary(figures)))
    for line in (*figures["notes"], f"wrote {', '.join(map(str, written))}"):
        print(printable(line))


def _parameter(text: str) -> tuple[str, Any]:
    """A value that is not JSON is text."""
    name, sign, value = text.partition("=")
    if not name or not sign:
        raise InputError(f"--parameter takes NAME=VALUE, not {text!r}")
    with suppress(ValueError, RecursionError):
        return name, json.loads(value)
    return name, value
