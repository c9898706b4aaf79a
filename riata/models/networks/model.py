"""Models that are a network of processes, as an FSP composite is."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from riata.models.model import Model
from riata.models.networks.fluents import Fluent
from riata.models.networks.hierarchy import Hierarchy
from riata.models.networks.lts import Lts
from riata.models.networks.network import Network
from riata.options import Options
from riata.runtime.deadline import Deadline


class NetworkModel(Model):
    form = "network"

    def __init__(self, fluents: Mapping[str, Fluent], undefined: Sequence[str], is_abstracted: bool) -> None:
        self.fluents = fluents
        self.undefined = undefined
        """The local processes that are named but not defined, and so are ERROR."""
        self.is_abstracted = is_abstracted
        """Whether `observed` hides or reduces anything of the network."""
        self.kept: dict[Any, Any] = {}
        """What engines keep between the model's properties."""
        self.lock = threading.RLock()
        """Held while that is built."""

    @abstractmethod
    def network(self, options: Options, deadline: Deadline) -> Network:
        """The processes in parallel, with the actions that the model hides still in view."""

    @abstractmethod
    def hierarchy(self, options: Options, deadline: Deadline) -> Hierarchy:
        """The same, without a search of the composites among them."""

    @abstractmethod
    def observed(self, options: Options, deadline: Deadline) -> Lts:
        """The one process that an observer sees."""
