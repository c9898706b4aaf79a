"""The state space of a system, or of its product with a tableau, with paths as traces of values."""

from __future__ import annotations

from typing import Any

from riata.encodings.successors import PackedSystem
from riata.engines.states.observers import degeneralised
from riata.kernels.spaces import emptiness
from riata.kernels.spaces.cycles import MOST_MARKS
from riata.kernels.spaces.search import Search
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.terms import FALSE
from riata.system.transition_system import System, Trace


class Space:
    """The search stops at a state in which `error` is true. Only one `with_cycles` keeps its transitions."""

    def __init__(
        self,
        system: System,
        options: Options,
        deadline: Deadline,
        error: int = FALSE,
        with_cycles: bool = False,
    ) -> None:
        system = degeneralised(system, MOST_MARKS) if with_cycles else system
        self._limits, self._marks = (options, deadline), system.justice * with_cycles
        self._packed = packed = PackedSystem(system, options, self._marks, error)
        self.search = Search(packed.successors, packed.initial_states(), keep_transitions=with_cycles)

    def values(self, state: int) -> list[Any]:
        return self._packed.values(self.search.keys_of([state])[0])

    def path_to_error(self) -> Trace | None:
        return self._trace(emptiness.path_to_error(self.search, *self._limits))

    def violation(self) -> Trace | None:
        """A path to an error, or a fair lasso."""
        return self._trace(emptiness.accepted_path(self.search, len(self._marks), *self._limits))

    def unfair_initial_state(self) -> int | None:
        return emptiness.unfair_initial_state(self.search, len(self._marks), *self._limits)

    def _trace(self, path: emptiness.Path | None) -> Trace | None:
        if path is None:
            return None
        steps = self._packed.steps(self.search.keys_of(path.states), path.marks)
        return Trace(steps) if path.loop is None else Trace(steps[:-1], path.loop)
