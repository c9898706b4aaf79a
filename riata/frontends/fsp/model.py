"""An FSP file with one of its processes chosen as the target."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from riata.errors import InputError
from riata.frontends.fsp import syntax
from riata.frontends.fsp.composites import Composite
from riata.frontends.fsp.declarations import Declarations, refusing_depth
from riata.frontends.fsp.formulas import declared_assertions, given_assertion
from riata.frontends.fsp.parser import parse
from riata.frontends.fsp.properties import declared_progress
from riata.frontends.fsp.spelling import spelt
from riata.models.model import Property
from riata.models.networks.fluents import Fluent
from riata.models.networks.hierarchy import Hierarchy
from riata.models.networks.lts import Lts
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Network
from riata.models.networks.properties import DEADLOCK, DEFAULT_PROGRESS, SAFETY, Assertion, Progress
from riata.models.notices import listing, nearest
from riata.options import Options
from riata.runtime.deadline import Deadline


class FspModel(NetworkModel):
    kind = "fsp"

    def __init__(
        self,
        declarations: Declarations,
        fluents: Mapping[str, Fluent],
        target: str,
        composite: Composite,
        undefined: Sequence[str],
        notices: Sequence[str],
    ) -> None:
        super().__init__(fluents, undefined, bool(composite.hidden or composite.reductions))
        self.target = target
        self.targets = declarations.names(syntax.Process, syntax.Composite, syntax.Monitor)
        """The name of every process and composite, in the file's order."""
        name = target.partition("(")[0].strip()
        self._written = [*declared_progress(declarations), *declared_assertions(declarations, fluents, name)]
        self._declarations, self._composite, self._notices = declarations, composite, notices

    def properties(self, options: Options) -> Sequence[Property]:
        return [DEADLOCK, SAFETY, *([DEFAULT_PROGRESS] if options.default_progress else []), *self._written]

    def parse_property(self, text: str, options: Options) -> Property:
        if options.logic == "invar":
            raise InputError("the formulas of an FSP model are fluent LTL; write [] (...) for an invariant")
        if options.logic != "ltl":
            raise InputError("the formulas of an FSP model are fluent LTL; for CTL, convert the model first")
        if not text.strip():
            raise InputError("the formula is blank", "formula")
        evaluator, source = self._declarations.evaluator, syntax.Source(text, "formula")
        written = parse(source, "formula", evaluator.sets, evaluator.ranges)
        evaluator.spent = 0  # each formula has the whole allowance, however many came before
        with refusing_depth(syntax.Word("", 0, source)):
            return given_assertion(written, text, self._declarations, self.fluents)

    def formula_names(self) -> Iterable[str]:
        return map(spelt, [*self.fluents, *self._composite.alphabet])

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

    def hierarchy(self, options: Options, deadline: Deadline) -> Hierarchy:
        return self._composite.hierarchy(options, deadline)

    def observed(self, options: Options, deadline: Deadline) -> Lts:
        return self._composite.system(options, deadline)

    def __repr__(self) -> str:
        return f"<FspModel: {self.target}, {len(self._composite.components)} processes>"
