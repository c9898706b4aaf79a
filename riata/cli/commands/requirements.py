"""`riata sat`, `riata implies` and `riata equivalent`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import riata
from riata.cli import flags
from riata.cli.flags import DEFAULTS
from riata.cli.terminal import PROVED, REFUTED, UNDECIDED, progress
from riata.errors import InputError
from riata.registry import ENGINES_WITHOUT_MODEL

if TYPE_CHECKING:
    from riata.requirements.answers import Comparison, Satisfiability

commands = typer.Typer()

Engine = Annotated[
    str, typer.Option(metavar="NAME", help=f"One of {', '.join(ENGINES_WITHOUT_MODEL)}. {flags.ABOUT_AUTO}")
]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="The time limit for all of the work.")]


@commands.command()
def sat(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A .ltl or .txt file with a requirement on each line, or a .pltl file."
        ),
    ] = None,
    formulas: Annotated[
        list[str] | None,
        typer.Option("--formula", "-f", help="A requirement, perhaps as 'name: formula'; may be repeated."),
    ] = None,
    as_json: flags.Json = False,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Also find implied requirements and triggers that can never occur."),
    ] = False,
    engine: Engine = DEFAULTS.engine,
    timeout: Timeout = None,
    memory: flags.Memory = DEFAULTS.memory,
    jobs: flags.Jobs = None,
    bound: flags.Bound = None,
    schedule: flags.Schedule = DEFAULTS.schedule,
    weights: flags.Weights = None,
) -> None:
    """Can these LTL requirements all hold? Shows a witness, or a minimal set that conflict.

    Exits with 0 if they are satisfiable, 1 if not, 2 on bad input, and 3 if that is unknown.
    """
    _refuse_files(*formulas or [])
    ask = partial(riata.sat, [*([file] if file else []), *(formulas or [])])
    options = {"engine": engine, "timeout": timeout, "memory": memory, "jobs": jobs, "bound": bound}
    options |= {"schedule": schedule, "weights": weights}
    _answer(ask, as_json, "sat", file is not None, explain=explain, **options)


def _add_comparison(question: str, summary: str) -> None:
    statuses = "Exits with 0 for yes, 1 for no, 2 on bad input, and 3 if that is unknown."

    @commands.command(question, help=f"{summary} If not, shows a run that tells them apart.\n\n{statuses}")
    def compare(
        a: Annotated[str, typer.Argument(metavar="A", help="An LTL formula.")],
        b: Annotated[str, typer.Argument(metavar="B", help="An LTL formula.")],
        as_json: flags.Json = False,
        explain: Annotated[
            bool, typer.Option("--explain", help="Also show timelines, or warn of a vacuous yes.")
        ] = False,
        engine: Engine = DEFAULTS.engine,
        timeout: Timeout = None,
        memory: flags.Memory = DEFAULTS.memory,
        jobs: flags.Jobs = None,
        bound: flags.Bound = None,
        schedule: flags.Schedule = DEFAULTS.schedule,
        weights: flags.Weights = None,
    ) -> None:
        _refuse_files(a, b)
        options = {"engine": engine, "timeout": timeout, "memory": memory, "jobs": jobs, "bound": bound}
        options |= {"schedule": schedule, "weights": weights}
        _answer(partial(getattr(riata, question), a, b), as_json, question, False, explain=explain, **options)


_add_comparison("implies", "Is B true on every run on which A is?")
_add_comparison("equivalent", "Are A and B true on the same runs?")


def _refuse_files(*formulas: str) -> None:
    """The name of a file would be an atom, and get an answer."""
    from riata.requirements.reading import SUFFIXES

    if name := next((text for text in formulas if text.lower().endswith(SUFFIXES)), None):
        raise InputError(f"{name!r} stands where a formula belongs; if it is no file, put its atom in quotes")


def _answer(
    ask: Callable[..., Satisfiability | Comparison],
    as_json: bool,
    question: str,
    has_file: bool,
    **options: Any,
) -> None:
    from riata.requirements.answers import Interrupted

    def show(answer: Satisfiability | Comparison) -> None:
        if as_json:
            print(answer.to_json())
        else:
            from riata.cli.requirements_report import describe

            print("\n".join(describe(answer, question, "line" if has_file else "formula")))

    try:
        with progress("deciding") as report:
            answer = ask(progress=report, **options)
    except Interrupted as interrupt:
        show(interrupt.answer)
        print("interrupted after the verdict", file=sys.stderr)
        raise
    show(answer)
    raise typer.Exit(PROVED if answer else REFUTED if answer.exact else UNDECIDED)
