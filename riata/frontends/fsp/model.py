"""An FSP file with one of its processes chosen as the target."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.engines.fsp.positions import positions_of
from riata.errors import InputError, LimitReached
from riata.frontends.fsp import syntax
from riata.frontends.fsp.composites import Composite
from riata.frontends.fsp.declarations import Declarations, refusing_depth
from riata.frontends.fsp.fluents import declared_fluents
from riata.frontends.fsp.formulas import declared_assertions, given_assertion
from riata.frontends.fsp.parser import parse
from riata.frontends.fsp.properties import (
    DEADLOCK,
    DEFAULT_PROGRESS,
    SAFETY,
    Assertion,
    Meaning,
    Progress,
    declared_progress,
)
from riata.kernels.networks.search import Search
from riata.kernels.networks.tables import TAU
from riata.logic.formula import Formula
from riata.logic.safety import is_safety
from riata.models.kripke import Kripke
from riata.models.model import Model, Property
from riata.models.networks.lts import Lts
from riata.models.networks.network import Network
from riata.models.notices import listing, nearest
from riata.options import Options
from riata.results import ModelInfo
from riata.runtime.deadline import Deadline


class StateSpace(NamedTuple):
    """All of the target's states, with the actions that it hides still in view."""

    system: Lts
    search: Search


class FspModel(Model):
    """Searches are kept, so that the checks of one model share them."""

    kind = "fsp"

    def __init__(
        self,
        declarations: Declarations,
        target: str,
        composite: Composite,
        undefined: Sequence[str],
        notices: Sequence[str],
    ) -> None:
        self.target = target
        self.targets = declarations.names(syntax.Process, syntax.Composite)
        """The name of every process and composite, in the file's order."""
        self.undefined = undefined
        """The local processes that are named but not defined, and so are ERROR."""
        self.fluents = declared_fluents(declarations)
        self._written = [*declared_progress(declarations), *declared_assertions(declarations, self.fluents)]
        self._declarations, self._composite, self._notices = declarations, composite, notices
        self._searches: dict[str, Search] = {}
        self._graphs: dict[str, StateSpace] = {}

    def properties(self, options: Options) -> Sequence[Property]:
        return [DEADLOCK, SAFETY, *([DEFAULT_PROGRESS] if options.default_progress else []), *self._written]

    def parse_property(self, text: str, options: Options) -> Property:
        if options.logic != "ltl":
            raise InputError("the formulas of an FSP model are fluent LTL; for CTL, convert the model first")
        if not text.strip():
            raise InputError("the formula is blank", "formula")
        evaluator, source = self._declarations.evaluator, syntax.Source(text, "formula")
        written = parse(source, "formula", evaluator.sets, evaluator.ranges)
        evaluator.spent = 0  # each formula has the whole allowance, however many came before
        with refusing_depth(syntax.Word("", 0, source)):
            return given_assertion(written, text, self._declarations, self.fluents)

    def warnings(self, prop: Property) -> Sequence[str]:
        alphabet = self._composite.alphabet
        mentioned = prop.mentioned if isinstance(prop, Assertion | Progress) else frozenset()
        if not (outside := sorted(mentioned.difference(alphabet))):
            return self._notices
        subject = "this action is" if len(outside) == 1 else "these actions are"
        warning = (
            f"{listing(outside, len(outside))}: {subject} not in the alphabet of {self.target}, and so never"
        )
        warning += " happens" if len(outside) == 1 else " happen"
        if similar := nearest(outside[0], alphabet, cutoff=0.5):
            warning += f"; the nearest action to {outside[0]} is {similar}"
        return [*self._notices, warning]

    def network(self, options: Options, deadline: Deadline) -> Network:
        return self._composite.network(options, deadline)

    def search(self, options: Options, deadline: Deadline) -> Search:
        """The search that keeps no transitions, as far as it has come."""
        if options.device not in self._searches:
            self._searches[options.device] = self.network(options, deadline).search(
                options, keep_transitions=False
            )
        return self._searches[options.device]

    def graph(self, options: Options, deadline: Deadline) -> StateSpace:
        if options.device not in self._graphs:
            self._searches.pop(options.device, None)
            network = self.network(options, deadline)
            search = network.search(options, keep_transitions=True).run(options, deadline)
            self._searches[options.device] = search
            self._graphs[options.device] = StateSpace(
                Lts.from_rows(network.alphabet, *search.take_transitions()), search
            )
        return self._graphs[options.device]

    def info(self, options: Options, deadline: Deadline) -> ModelInfo:
        """As LTSA counts: ERROR is no state, the END states are one, and equal transitions are one."""
        composite, network = self._composite, self.network(options, deadline)
        silent = any((member.system.actions == TAU).any() for member in network.members)
        if not (composite.hidden or composite.reductions or silent):
            search = self.search(options, deadline).run(options, deadline)
            dead_ends = np.concatenate([np.empty(0, np.int64), *search.dead_ends])
            if search.failing is None and network.at_end(search, dead_ends).sum() <= 1:
                return ModelInfo(search.states, search.transitions, len(dead_ends))
            del self._searches[options.device], search
        system = composite.system(options, deadline)
        return ModelInfo(system.states, len(system.actions), len(system.dead_ends()))

    def to_kripke(self, options: Options, deadline: Deadline) -> Kripke:
        """A state for each position of a run, labelled with its action and its fluents."""
        meanings: dict[str, Meaning] = {action: frozenset([action]) for action in self._composite.alphabet}
        return positions_of(
            self.graph(options, deadline).system, meanings | self.fluents, options, deadline
        ).kripke

    def ltl_problem(self, prop: Property, options: Options, deadline: Deadline) -> tuple[Kripke, Formula]:
        if not isinstance(prop, Assertion):
            raise LimitReached(
                f"this engine takes LTL, which a {prop.logic} check is not; use the exact engine"
            )
        if options.fair_choice and not is_safety(prop.formula):
            raise LimitReached(
                "plain LTL cannot say this under fair choice; use the exact engine, or turn fair choice off"
            )
        system = self.graph(options, deadline).system
        if system.can_fail:
            raise LimitReached("plain LTL cannot say this where ERROR is reachable; use the exact engine")
        return positions_of(system, prop.meanings, options, deadline).kripke, prop.formula

    def __repr__(self) -> str:
        return f"<FspModel: {self.target}, {len(self._composite.components)} processes>"
