"""`riata probability`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from riata.cli import flags
from riata.cli.flags import DEFAULTS
from riata.cli.terminal import print_json, printable, progress
from riata.errors import InputError

if TYPE_CHECKING:
    from riata.markov import Estimate, Probability, Run, ViolationCurve

commands = typer.Typer()

ChainArgument = Annotated[
    str, typer.Argument(metavar="MODEL", help="A .json, .yaml, .npz or .tra file, or a digit string.")
]
OneFormula = Annotated[list[str] | None, typer.Option("--formula", "-f", help="An LTL formula.")]


@commands.command()
def probability(
    model: ChainArgument,
    formulas: OneFormula = None,
    steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Give the exact chance of a violation within N transitions instead."),
    ] = None,
    as_json: flags.Json = False,
    states: flags.States = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = DEFAULTS.memory,
) -> None:
    """Compute the probability that a random run of a Markov chain satisfies a formula."""
    from riata import markov
    from riata.frontends import formats

    formula = the_formula(formulas)
    answer: Probability | ViolationCurve
    with progress("computing the probability") as report:
        chain = formats.with_states(model, states)
        options: dict[str, Any] = {"timeout": timeout, "memory": memory, "progress": report}
        if steps is None:
            answer = markov.probability(chain, formula, **options)
        else:
            answer = markov.violation_curve(chain, formula, steps, **options)
    if as_json:
        print_json({name: value for name, value in answer.to_dict().items() if name != "curve"})
    else:
        print_summary(answer, f"{answer.seconds:.3g} s")


def the_formula(formulas: list[str] | None) -> str:
    if not formulas or len(formulas) > 1:
        raise InputError("give one formula, with -f" + ("; join several with &" if formulas else ""))
    return formulas[0]


def print_summary(answer: Estimate | Probability | Run | ViolationCurve, note: str) -> None:
    print(answer.summary)
    for line in (note, *(f"warning: {warning}" for warning in answer.warnings)):
        print(f"  {printable(line)}")
