"""What the networks share: the choice of a device, seeding, stored parameters, and checkpoints."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import safetensors.torch
import torch
from torch import Tensor, nn

from riata.errors import UnavailableError


def device_for(asked: str) -> str:
    """The torch device that `auto`, `cpu` or `cuda` means on this machine."""
    if asked == "cuda" and not torch.cuda.is_available():
        raise UnavailableError("torch finds no CUDA device; use --device cpu")
    return "cuda" if asked != "cpu" and torch.cuda.is_available() else "cpu"


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seeds the generators of the CPU and of this device, and restores the caller's afterwards."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


class TrainingRun:
    """A network in training, with its optimiser and the parameters that have validated best so far."""

    def __init__(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self.network, self.optimizer = network, optimizer
        self.step = self.best_step = 0
        self.best_loss, self.best = math.inf, _copied(network.state_dict())

    def keep_if_best(self, loss: float) -> None:
        if loss < self.best_loss:
            self.best_loss, self.best_step, self.best = loss, self.step, _copied(self.network.state_dict())

    def save(self) -> bytes:
        """A checkpoint, which resumes on any device."""
        groups = {"now": self.network.state_dict(), "best": self.best} | self.optimizer.state_dict()["state"]
        tensors = {f"{group}/{name}": value for group in groups for name, value in groups[group].items()}
        tensors["run/progress"] = torch.tensor(
            [self.step, self.best_step, self.best_loss], dtype=torch.float64
        )
        return safetensors.torch.save(_copied(tensors))

    def load(self, saved: bytes) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, value in safetensors.torch.load(saved).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = value.clone()
        step, best_step, self.best_loss = groups.pop("run")["progress"].tolist()
        self.step, self.best_step, self.best = int(step), int(best_step), groups.pop("best")
        self.network.load_state_dict(groups.pop("now"))
        moments = {int(number): state for number, state in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})


def _copied(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: value.detach().cpu().clone() for name, value in tensors.items()}
