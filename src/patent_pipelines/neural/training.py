"""The one training loop: AdamW, weight averaging, the best checkpoint, and resumption."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from patent_pipelines.errors import ParameterError
from patent_pipelines.neural.device import (
    device,
    mixed_precision,
    on_gpu,
    on_threads,
    reusing_memory,
)
from patent_pipelines.neural.graphs import Replayed
from patent_pipelines.parallel import job_random
from patent_pipelines.progress import Progress, record
from patent_pipelines.storage import replacing

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 120
WEIGHT_DECAY = 0.01
WARM_UP_SHARE = 0.05
STEPS_PER_AVERAGE = 200
STEPS_PER_POINT = 100


class Lesson(ABC):
    """What a model is to learn. `rates` gives each of its parts a learning rate."""

    model: nn.Module
    rates: list[tuple[nn.Module, float]]
    threads = 1
    """That train it on a CPU, however many cores there are."""
    replayable = False
    """Whether `inputs` come in a few shapes, and `loss` can be recorded as a CUDA graph."""

    @abstractmethod
    def batches(self, random: np.random.Generator) -> np.ndarray:
        """(steps, batch size): the rows of one epoch. Every epoch has as many steps."""

    @abstractmethod
    def inputs(self, rows: np.ndarray) -> tuple[Tensor, ...]: ...

    @abstractmethod
    def loss(self, *inputs: Tensor) -> Tensor: ...

    def start_epoch(self) -> None:
        self.model.train()

    def validate(self) -> dict[str, float]:
        """Figures on held-out rows, of which the first chooses the epoch. With none, the last."""
        return {}


@dataclass(frozen=True)
class Plan:
    """The rate warms up, then stays or, with `decay`, falls to zero. Epochs count from 1."""

    name: str
    epochs: int
    seed: int
    decay: bool = False
    average_from: int | None = None

    def rate(self, step: int, steps: int) -> float:
        warm = min(1.0, (step + 1) / max(WARM_UP_SHARE * steps, 1))
        return warm * (1 - step / steps if self.decay else 1)


def train(lesson: Lesson, plan: Plan, checkpoint: Path | None = None) -> int:
    """Leave the model with the weights of its best epoch, and return that epoch.

    Called again with the same `checkpoint` file, it goes on where that was last written.
    """
    try:
        with reusing_memory(), on_threads(lesson.threads):
            return _Training(lesson, plan, checkpoint).run()
    except torch.OutOfMemoryError as error:
        raise ParameterError(f"{plan.name} ran out of memory. Lower its batch_size.") from error


class _Training:
    def __init__(self, lesson: Lesson, plan: Plan, checkpoint: Path | None) -> None:
        self.lesson, self.plan, self.checkpoint = lesson, plan, checkpoint
        self.weights = list(lesson.model.to(device()).parameters())
        groups = [
            {
                "params": [p for p in part.parameters() if (p.ndim > 1) == is_matrix],
                "weight_decay": WEIGHT_DECAY * is_matrix,  # Biases and norms are spared.
                "full_rate": rate,
                "lr": torch.tensor(rate, device=device()),
            }
            for part, rate in lesson.rates
            for is_matrix in (True, False)
        ]
        self.optimiser = torch.optim.AdamW(groups, fused=True, capturable=on_gpu())
        self.losses = torch.zeros(2, device=device())  # Their sum and number since the last point.
        self.state: dict[str, Any] = {"step": 0, "averaged": 0, "mean": [], "best": None}

    def run(self) -> int:
        lesson, plan, state = self.lesson, self.plan, self.state
        per_epoch = len(lesson.batches(job_random(plan.seed, 1)))
        steps = per_epoch * plan.epochs
        torch.manual_seed(plan.seed)
        # The device can change between attempts, and with it what is trained and in what batches.
        state["of"] = [steps, sum(weight.numel() for weight in self.weights)]
        self._resume(steps)
        learn: Callable[..., None] = self._learn
        if on_gpu() and lesson.replayable:
            learn = Replayed(learn)
        progress = Progress(f"Training {plan.name}", steps, "steps", state["step"], slow_start=5)
        began = saved = time.monotonic()
        for epoch in range(state["step"] // per_epoch + 1, plan.epochs + 1):
            lesson.start_epoch()
            averaging = plan.average_from is not None and epoch >= plan.average_from
            for rows in lesson.batches(job_random(plan.seed, epoch))[state["step"] % per_epoch :]:
                for group in self.optimiser.param_groups:
                    group["lr"].fill_(group["full_rate"] * plan.rate(state["step"], steps))
                learn(*map(_on_device, lesson.inputs(rows)))
                state["step"] += 1
                ends_epoch = state["step"] % per_epoch == 0
                if averaging and (ends_epoch or state["step"] % STEPS_PER_AVERAGE == 0):
                    self._average()
                if ends_epoch or state["step"] % STEPS_PER_POINT == 0:
                    self._record_loss()
                if ends_epoch:
                    self._judge(epoch)
                progress.advance()
                if time.monotonic() - saved > CHECKPOINT_SECONDS and state["step"] < steps:
                    self._save(self._everything())
                    saved = time.monotonic()
        _assign(self.weights, state["best"]["weights"])
        lesson.model.eval()
        if time.monotonic() - began > CHECKPOINT_SECONDS / 20:
            self._save({"state": {name: state[name] for name in ("of", "step", "best")}})
        return state["best"]["epoch"]

    def _learn(self, *inputs: Tensor) -> None:
        with mixed_precision():
            loss = self.lesson.loss(*inputs)
        loss.backward()
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.losses[0] += loss.detach()
        self.losses[1] += 1

    def _record_loss(self) -> None:
        total, count = self.losses.tolist()
        if not np.isfinite(total):
            raise ParameterError(f"{self.plan.name} diverged. Lower its learning rates.")
        record(self.plan.name, self.state["step"], {"loss": total / count})
        self.losses.zero_()

    @torch.no_grad()
    def _average(self) -> None:
        """An equal-weight running mean (Izmailov et al. 2018)."""
        self.state["averaged"] += 1
        self.state["mean"] = self.state["mean"] or _copy(self.weights)
        for mean, weight in zip(self.state["mean"], self.weights, strict=True):
            mean.lerp_(weight, 1 / self.state["averaged"])

    def _judge(self, epoch: int) -> None:
        """Validate the mean of the weights, once there is one, and keep it if it is the best."""
        trained = _copy(self.weights)
        _assign(self.weights, self.state["mean"] or trained)
        self.lesson.model.eval()
        figures = self.lesson.validate()
        record(self.plan.name, self.state["step"], figures)
        score, best = next(iter(figures.values()), 0.0), self.state["best"]
        if best is None or score >= best["score"]:
            weights = _copy(self.weights) if self.state["mean"] else trained
            self.state["best"] = {"score": score, "epoch": epoch, "weights": weights}
        _assign(self.weights, trained)

    def _everything(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "weights": [weight.detach() for weight in self.weights],
            "optimiser": self.optimiser.state_dict()["state"],
            "random": torch.get_rng_state(),
        }

    def _save(self, content: dict[str, Any]) -> None:
        if self.checkpoint:
            with replacing(self.checkpoint) as draft, draft.open("wb") as stream:
                torch.save(content, stream)

    def _resume(self, steps: int) -> None:
        if not (self.checkpoint and self.checkpoint.exists()):
            return
        saved = torch.load(self.checkpoint, device(), weights_only=True)
        if saved["state"]["of"] != self.state["of"]:
            logger.warning("%s starts again: its checkpoint is of another device.", self.plan.name)
            return
        self.state.update(saved["state"])
        logger.info("Resuming %s after step %d of %d.", self.plan.name, self.state["step"], steps)
        if "weights" in saved:
            _assign(self.weights, saved["weights"])
            self.optimiser.load_state_dict(
                self.optimiser.state_dict() | {"state": saved["optimiser"]}
            )
            torch.set_rng_state(saved["random"].cpu())
            if on_gpu():  # Only so that dropout does not repeat its first masks.
                torch.cuda.manual_seed(self.plan.seed + self.state["step"])


def _on_device(tensor: Tensor) -> Tensor:
    return tensor.pin_memory().to(device(), non_blocking=True) if on_gpu() else tensor


def _copy(weights: list) -> list[Tensor]:
    return [weight.detach().clone() for weight in weights]


@torch.no_grad()
def _assign(weights: list, values: list[Tensor]) -> None:
    """In place, since the optimiser and any CUDA graph hold these very tensors."""
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)
