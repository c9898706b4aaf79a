"""`riata probability` and `riata simulate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from riata.cli import flags
from riata.cli.flags import DEFAULTS
from riata.cli.terminal import print_json, printable, progress, table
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

    formula = _the_formula(formulas)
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
        _print_summary(answer, f"{answer.seconds:.3g} s")


@commands.command()
def simulate(
    model: ChainArgument,
    formulas: OneFormula = None,
    steps: Annotated[int, typer.Option(metavar="N", help="The transitions in a run.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Makes the runs repeatable; random if not given.")] = None,
    runs: Annotated[
        int | None, typer.Option(help="Estimate the chance of a violation from this many runs.")
    ] = None,
    error: Annotated[
        float | None, typer.Option(help="Estimate it to within this distance, such as 0.01.")
    ] = None,
    confidence: Annotated[
        float | None, typer.Option(help="That of the estimate's interval; 0.95 if not given.")
    ] = None,
    as_json: flags.Json = False,
    states: flags.States = None,
    device: flags.Device = DEFAULTS.device,
    timeout: flags.Timeout = None,
    memory: flags.Memory = DEFAULTS.memory,
) -> None:
    """Show a random run of a Markov chain up to a violation, or estimate the chance of one from many runs."""
    from riata import markov
    from riata.frontends import formats

    sampling = {"runs": runs, "error": error, "confidence": confidence}
    given: dict[str, Any] = {name: value for name, value in sampling.items() if value is not None}
    formula = _the_formula(formulas) if formulas or given else None
    answer: Estimate | Run
    with progress("simulating") as report:
        chain = formats.with_states(model, states)
        options: dict[str, Any] = {"device": device, "timeout": timeout, "memory": memory, "progress": report}
        if formula is not None and given:
            answer = markov.estimate(chain, formula, steps, seed=seed, **given, **options)
        else:
            answer = markov.simulate(chain, formula, steps, seed=seed, **options)
    if as_json:
        print_json(answer.to_dict())
    elif isinstance(answer, markov.Estimate):
        _print_summary(answer, f"seed {answer.seed}, {answer.device}, {answer.seconds:.3g} s")
    else:
        rows = [
            (str(n), step.state or "", ", ".join(step.labels or "-")) for n, step in enumerate(answer.steps)
        ]
        print("\n".join(table([("step", "state", "labels"), *rows])))
        _print_summary(answer, f"seed {answer.seed}")


def _the_formula(formulas: list[str] | None) -> str:
    if not formulas or len(formulas) > 1:
        raise InputError("give one formula, with -f" + ("; join several with &" if formulas else ""))
    return formulas[0]


def _print_summary(answer: Estimate | Probability | Run | ViolationCurve, note: str) -> None:
    print(answer.summary)
    for line in (note, *(f"warning: {warning}" for warning in answer.warnings)):
        print(f"  {printable(line)}")
