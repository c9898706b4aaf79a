"""Runs every contestant on problems with known answers, and gathers the figures of the report."""

from __future__ import annotations

import os
import platform
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from riata.errors import InputError
from riata.learners.laboratory import contestants, kripke_figures, labelled, task_figures, training
from riata.learners.laboratory.trials import Trial
from riata.learners.stored import weights_folder
from riata.options import Options

FORMAT, VERSION = "riata-comparison", 1


def compare(
    sources: Sequence[Path],
    weights: str | None,
    own: Sequence[str],
    timeout: float,
    report: Callable[[str], None],
) -> dict[str, Any]:
    """Learners that are trained already, on the test split of each data set and on all of each file."""
    options = Options(timeout=timeout)
    empty = InputError(
        "the test split has no problems; make the data set with a larger --test-share, "
        "or set `folds` in an experiment",
        ", ".join(map(str, sources)),
    )
    if not labelled.has_rows(sources, ["test"]):
        raise empty
    has_circuits = labelled.has_circuits(sources, ["test"])
    entrants = contestants.enter(weights, own, has_circuits)
    # On circuits, the rules and the best fixed schedule are chosen on the training problems.
    data = labelled.read(sources, ["train", "validation", "test"] if has_circuits else ["test"], report)
    test = [entry for entry in data.entries if entry.split in (None, "test")]
    if not test:
        raise empty
    answers = {}
    for learner in entrants.learners:
        report(f"asking {learner.name}")
        answers[learner.name] = [contestants.ask(learner, [entry.problem for entry in test])]
    # The shipped list is that of the learners of circuits.
    seen = set(map(str, training.families_seen(weights_folder(weights)) if has_circuits or weights else ()))
    data.notes.extend([*entrants.notes, *relatives_note(test, seen)])
    trial = Trial([entry for entry in data.entries if entry.split not in (None, "test")], test, answers)
    trained = {
        size: max((getattr(card.trained_on, size) for card in entrants.cards), default=0)
        for size in ("length", "states")
    }
    commands = {card.learner: list(card.commands) for card in entrants.cards}
    return figures_of([trial], data, commands, trained, options, report)


def relatives_note(test: Sequence[labelled.Entry], seen: set[str]) -> list[str]:
    known = sum(entry.relatives in seen for entry in test)
    note = f"{known} of the {len(test)} problems are of families seen in training, so scores may be too good"
    return [note] if known else []


def _copies_note(trials: Sequence[Trial], has_circuits: bool) -> list[str]:
    """A split by family misses a model that is filed under two. Generated structures recur by chance."""
    copies = 0
    for trial in trials:
        models, families = {e.model for e in trial.train}, {e.relatives for e in trial.train}
        tested = (entry for entry in trial.test if has_circuits or entry.split is None)
        copies += sum(entry.model in models and entry.relatives not in families for entry in tested)
    note = (
        f"{copies} of the {sum(len(trial.test) for trial in trials)} problems have a model or requirements "
        "that the training data has under another family, so scores may be too good"
    )
    return [note] if copies else []


def figures_of(
    trials: Sequence[Trial],
    data: labelled.Data,
    commands: Mapping[str, Sequence[str]],
    trained: Mapping[str, int],
    options: Options,
    report: Callable[[str], None],
) -> dict[str, Any]:
    notes = [*data.notes, *_copies_note(trials, data.has_circuits)]
    if data.has_circuits:
        figures = task_figures.figures(trials, options, report)
        if figures["headline"] != task_figures.HARD:
            notes.append(
                "no problem is hard, so the figures are for all; a proof is about as quick as a guess"
            )
    else:
        figures = kripke_figures.figures(trials, len(data.made_by), trained, options, report)
    if figures["pooled"][figures["headline"]]["holds_share"] in (0, 1):
        notes.append(f"{figures['headline']} problems have one verdict, so there is no balanced accuracy")
    return {
        "format": FORMAT,
        "version": VERSION,
        "machine": f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        "data": data.made_by,
        "weights": commands,
        "notes": notes,
    } | figures
