"""`riata label`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from riata.cli.terminal import logged_progress, printable, table

commands = typer.Typer()


@commands.command()
def label(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="The data set's folder.")],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SOURCE]...", help="Models, requirements, .jsonl rows, or folders of those."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time to label each problem.")] = 20.0,
    mutants: Annotated[int, typer.Option(help="Hard mutants wanted for each family.")] = 0,
    generated: Annotated[int, typer.Option(help="Hard problems wanted for each generated family.")] = 0,
    family: Annotated[
        list[str] | None, typer.Option(help="Generate and mutate only this family; may be repeated.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the splits, the mutants and the variants.")] = 0,
    test_share: Annotated[float, typer.Option(help="The test split's share of the families.")] = 0.25,
    validation_share: Annotated[float, typer.Option(help="The validation split's share of them.")] = 0.2,
) -> None:
    """Label problems with the exact engines, and split them by family. After a kill, it resumes."""
    from riata.learners.hard_data import labelling

    recipe = labelling.Recipe(
        timeout=timeout,
        mutants=mutants,
        generated=generated,
        seed=seed,
        test_share=test_share,
        validation_share=validation_share,
        families=tuple(family or ()),
    )
    with logged_progress() as report:
        counts = labelling.label(sources or [], output, recipe, report)["counts"]
    rows = [[name, *map(str, tallies.values())] for name, tallies in counts.items()]
    print("\n".join(table([["family", *next(iter(counts.values()), ())], *rows])))
    print(f"wrote {printable(str(output))}")
