"""`riata simulate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from riata.cli import flags
from riata.cli.commands.markov import OneFormula, print_summary, the_formula
from riata.cli.flags import DEFAULTS
from riata.cli.terminal import REFUTED, print_json, progress, table
from riata.errors import InputError
from riata.options import Options
from riata.results import Counterexample

if TYPE_CHECKING:
    from riata.models.model import Model

commands = typer.Typer()


@commands.command()
def simulate(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="An SMV model, a circuit, or a Markov chain.")
    ],
    formulas: OneFormula = None,
    steps: Annotated[int, typer.Option(metavar="N", help="The transitions in a run.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Makes the runs repeatable; random if not given.")] = None,
    interactive: Annotated[
        bool, typer.Option("--interactive", "-i", help="SMV: choose each step among the successors.")
    ] = False,
    constraint: Annotated[
        str | None, typer.Option("--constraint", "-c", metavar="EXPR", help="SMV: what each step must meet.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="EXPR", help="SMV: what the initial state must meet.")
    ] = None,
    trace: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the run as .vcd or .csv.")] = None,
    runs: Annotated[
        int | None, typer.Option(help="Chains: estimate the chance of a violation from this many runs.")
    ] = None,
    error: Annotated[
        float | None, typer.Option(help="Chains: estimate it to within this distance, such as 0.01.")
    ] = None,
    confidence: Annotated[
        float | None, typer.Option(help="That of the estimate's interval; 0.95 if not given.")
    ] = None,
    as_json: flags.Json = False,
    states: flags.States = None,
    main: flags.Main = None,
    device: flags.Device = DEFAULTS.device,
    timeout: flags.Timeout = None,
    memory: flags.Memory = DEFAULTS.memory,
) -> None:
    """Show a random or chosen run, or estimate a Markov chain's chance of a violation from many runs.

    Exits with 1 if the run of an SMV model or a circuit meets a deadlock, or cannot meet its constraint.
    """
    from riata.cli import simulation
    from riata.frontends import formats
    from riata.simulation.random_runs import as_system, random_run

    sampling = {"runs": runs, "error": error, "confidence": confidence}
    given: dict[str, Any] = {name: value for name, value in sampling.items() if value is not None}
    formula = the_formula(formulas) if formulas or given else None
    if trace and given:
        raise InputError("an estimate has no one run for --trace to save")
    if trace:
        simulation.require_trace_file(trace, model)
    options: dict[str, Any] = {"device": device, "timeout": timeout, "memory": memory}
    with progress("reading the model"):
        loaded, deadline = formats.load_in_time(
            formats.with_states(model, states), Options(**options), main=main
        )
    if not (system := as_system(loaded, formula)):
        if interactive or constraint or start:
            raise InputError(
                "--interactive, --constraint and --start are for SMV models and circuits, without -f"
            )
        shown = _simulate_chain(loaded, formula, given, as_json, steps=steps, seed=seed, **options)
        if shown and trace:
            simulation.save(loaded, shown, trace)
        return
    if interactive:
        run = simulation.Dialogue(system, seed, constraint, start, timeout).run()
    else:
        with progress("simulating"):
            run = random_run(system, steps, seed, constraint, start, deadline)
    if as_json:
        print_json(run.to_dict())
    else:
        print(*simulation.run_lines(run.steps), run.summary, f"  seed {run.seed}", sep="\n")
    if trace:
        simulation.save(loaded, run.trace, trace)
    if run.ending:
        raise typer.Exit(REFUTED)


def _simulate_chain(
    chain: Model, formula: str | None, sampling: dict[str, Any], as_json: bool, **options: Any
) -> Counterexample | None:
    """Prints the estimate or the run, and returns the run."""
    from riata import markov

    answer: markov.Estimate | markov.Run
    with progress("simulating") as report:
        if formula is not None and sampling:
            answer = markov.estimate(chain, formula, progress=report, **sampling, **options)
        else:
            answer = markov.simulate(chain, formula, progress=report, **options)
    if as_json:
        print_json(answer.to_dict())
    elif isinstance(answer, markov.Estimate):
        print_summary(answer, f"seed {answer.seed}, {answer.device}, {answer.seconds:.3g} s")
    else:
        rows = [
            (str(n), step.state or "", ", ".join(step.labels or "-")) for n, step in enumerate(answer.steps)
        ]
        print("\n".join(table([("step", "state", "labels"), *rows])))
        print_summary(answer, f"seed {answer.seed}")
    return Counterexample(answer.steps, None) if isinstance(answer, markov.Run) else None
