"""Trains the student on the teacher's trajectories and hidden state, and on phone labels."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from artinv.channels import CHANNELS, DEFAULT_CHANNELS
from artinv.frontends.encoder import DELAY, STRIDE
from artinv.parallel import console, progress
from artinv.phones import N_STATES
from artinv_training.recipe.crops import CROP, Crops, Mix
from artinv_training.recipe.lessons import UNKNOWN
from artinv_training.recipe.network import Shape, Student
from artinv_training.recipe.pretrained import DEVICE, HAS_BFLOAT16
from artinv_training.recipe.summary import Summary

SOFT_LABEL_SHARE = 0.25
REPORT_EVERY = 200  # steps, and a checkpoint as often
LOSS_WEIGHTS = {"position": 3.0, "velocity": 12.0, "state": 0.7, "hidden": 0.7, "moving": 0.7}
_OF_TRAJECTORIES = ("position", "velocity")


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    seed: int
    mix: Mix
    trajectory_weight: float = 1.0  # on top of LOSS_WEIGHTS


def _losses(student: Student, summary: Summary, crops: dict[str, np.ndarray]) -> dict[str, Tensor]:
    crops = crops | {"soft": summary.state_logits(crops["hidden"].astype(np.float32))}
    batch = {name: torch.from_numpy(values).float().to(DEVICE) for name, values in crops.items()}
    size = len(batch["mels"])
    with torch.autocast(DEVICE, torch.bfloat16, enabled=HAS_BFLOAT16):
        features = student(batch["mels"], student.first_state(size))[0][:, DELAY:]
        logits = student.states(features).float()
        hidden = student.teacher(features.reshape(size, CROP // STRIDE, -1)).float()
    features = features.float()
    counts, speech = batch["counts"], batch["counts"] * batch["moving"]

    def mean(values: Tensor, weights: Tensor) -> Tensor:
        return (values * weights).sum() / (weights.sum() + 1)

    emphasis = torch.tensor(
        [2.0 if c in DEFAULT_CHANNELS else 1.0 for c in CHANNELS], device=DEVICE
    )
    emphasis /= emphasis.sum()
    error = student.positions(features) - batch["position"]
    states = batch["state"].long()
    soft = batch["soft"].softmax(dim=2).repeat_interleave(STRIDE, dim=1)
    trust = torch.where(states == UNKNOWN, 0, 1 - SOFT_LABEL_SHARE * batch["moving"])[..., None]
    wanted = torch.lerp(soft, functional.one_hot(states.clamp(min=0), N_STATES).float(), trust)
    moves = functional.binary_cross_entropy_with_logits(
        student.moving(features)[..., 0], batch["moving"], reduction="none"
    )
    return {
        "position": mean(error.square() @ emphasis, speech),
        "velocity": mean(error.diff(dim=1).square() @ emphasis, speech[:, 1:]),
        "state": mean(-(wanted * logits.log_softmax(dim=2)).sum(dim=2), counts),
        "hidden": mean((hidden - batch["hidden"]).square().mean(dim=2), speech[:, ::STRIDE]),
        "moving": mean(moves, counts),
    }


def _batch(crops: Crops, schedule: Schedule, step: Any) -> dict[str, np.ndarray]:
    return crops.batch(schedule.mix, np.random.default_rng([schedule.seed, step]))


def train(
    make_crops: Callable[[], Crops],
    summary: Summary,
    shape: Shape,
    schedule: Schedule,
    checkpoint: Path,
    earlier: Student | None = None,
) -> Student:
    """Carries on from `checkpoint`, or else from `earlier`. A batch depends on the seed alone."""
    torch.manual_seed(schedule.seed)
    student = (earlier or Student(shape)).to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    named = dict(student.named_parameters())
    matrices = [
        named.pop(name) for name in list(named) if name.endswith(("up.weight", "down.weight"))
    ]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.01),
    ]
    parts, done = [student, *optimisers], 0
    if checkpoint.exists():
        done, *saved = torch.load(checkpoint, map_location=DEVICE)
        for part, state in zip(parts, saved, strict=True):
            part.load_state_dict(state)
    if done >= schedule.steps:
        return student.cpu().eval()
    steps = range(done + 1, schedule.steps + 1)
    # Made in another process, while this one trains.
    batches: DataLoader[int] = DataLoader(
        steps,  # type: ignore[arg-type]
        batch_size=None,
        num_workers=1,
        multiprocessing_context="spawn",  # a fork would wait for ever on FFmpeg's threads
        collate_fn=partial(_batch, make_crops(), schedule),
    )
    weights = LOSS_WEIGHTS | {
        n: LOSS_WEIGHTS[n] * schedule.trajectory_weight for n in _OF_TRAJECTORIES
    }
    totals: Counter[str] = Counter()
    began = time.monotonic()
    for step, batch in zip(progress(steps, "Training the student"), batches, strict=True):
        rate = schedule.rate * min(step / 100, 1, (1 - (step - 1) / schedule.steps) / 0.7)
        losses = _losses(student, summary, batch)
        student.zero_grad()
        torch.stack([weights[name] * loss for name, loss in losses.items()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        totals.update({name: loss.item() for name, loss in losses.items()} | {"steps": 1})
        if step % REPORT_EVERY == 0 or step == schedule.steps:
            count = totals.pop("steps")
            report = ", ".join(f"{name} {total / count:.4f}" for name, total in totals.items())
            console.print(f"Step {step} after {time.monotonic() - began:.0f} s: {report}")
            totals.clear()
            unfinished = checkpoint.with_suffix(".partial")
            torch.save([step, *(part.state_dict() for part in parts)], unfinished)
            unfinished.replace(checkpoint)
    return student.cpu().eval()
