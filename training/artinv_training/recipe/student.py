"""Trains the student on the teacher's trajectories and hidden state, and on phone labels."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from torch.nn import functional

from artinv.audio.recording import read_audio
from artinv.channels import CHANNELS, DEFAULT_CHANNELS
from artinv.frontends.encoder import DELAY, STRIDE, WIDTH
from artinv.parallel import console, progress
from artinv.phones import N_STATES, SILENT_STATE
from artinv.timebase import HOP, Floats, Integers
from artinv_training.corpora.splits import MNGU0
from artinv_training.recipe import augment
from artinv_training.recipe.lessons import UNKNOWN, Lesson
from artinv_training.recipe.network import Shape, Student
from artinv_training.recipe.pretrained import DEVICE, HAS_BFLOAT16
from artinv_training.recipe.teacher import Targets, Teacher

CROP = 256  # frames
CODEC_SHARE = 0.12  # of the recordings, which also get a copy through a codec
MNGU0_SHARE = 0.015  # of the crops
SOFT_LABEL_SHARE = 0.25
REPORT_EVERY = 200  # steps, and a checkpoint as often
LOSS_WEIGHTS = {"position": 3.0, "velocity": 12.0, "state": 0.7, "hidden": 0.7, "moving": 0.7}
_OF_TRAJECTORIES = ("position", "velocity")


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    seed: int
    trajectory_weight: float = 1.0  # on top of LOSS_WEIGHTS
    swapped_share: float = 0.0  # of the crops, in which two fricatives change places
    batch: int = 32


def _rearrange(crop: dict[str, np.ndarray], source: Integers) -> None:
    """Take each frame from `source`, easing the joins so that they do not give it away."""
    for name, easing in (("mels", 0.6), ("position", 2.0)):
        frames = crop[name][:CROP]
        frames += gaussian_filter1d(frames[source] - frames, easing, axis=0)
    crop["state"], crop["hidden"] = (
        crop["state"][source],
        crop["hidden"][source[::STRIDE] // STRIDE],
    )


class Crops:
    """Draws augmented pieces of the lessons, each with its targets."""

    def __init__(self, lessons: Sequence[Lesson], targets: Sequence[Targets], seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._lessons, self._targets = lessons, targets
        self._states = [one.states(len(t.moving)) for one, t in zip(lessons, targets, strict=True)]
        self._copies: list[list[Floats]] = []
        for lesson in progress(lessons, "Reading audio"):
            copies = [read_audio(lesson.audio).samples]
            if rng.random() < CODEC_SHARE:
                copies.append(augment.through_codec(copies[0], rng))
            self._copies.append([(c / (c.std() + 1e-9)).astype(np.float16) for c in copies])
        self._voices = [copies[0] for copies in self._copies]
        # By length, but a speaker with much speech counts only by the root of it.
        lengths = np.array([target.moving.sum() for target in targets], float)
        totals: Counter[str] = Counter()
        for lesson, length in zip(lessons, lengths, strict=True):
            totals[lesson.speaker] += length
        weights = lengths / np.sqrt([totals[lesson.speaker] for lesson in lessons])
        if (of_mngu0 := np.array([lesson.speaker == MNGU0 for lesson in lessons])).any():
            weights[of_mngu0] *= MNGU0_SHARE * weights.sum() / weights[of_mngu0].sum()
        self._chances = weights / weights.sum()

    def _draw(self, index: int, rng: Generator) -> dict[str, np.ndarray]:
        targets, copies = self._targets[index], self._copies[index]
        tempo = rng.uniform(0.8, 1.25) if rng.random() < 0.93 else rng.uniform(0.25, 0.8)
        hop, n_frames = round(HOP * tempo), len(targets.moving)
        span = (CROP + DELAY) * hop / HOP
        first = np.clip(rng.uniform(-40, max(n_frames - span, 0) + 40), 0, max(n_frames - 150, 0))
        instants = first + np.arange(CROP + DELAY) * hop / HOP
        start, length = round(first * HOP) - WIDTH // 2, (CROP + DELAY) * hop + WIDTH
        sound = copies[rng.integers(len(copies))][max(start, 0) : start + length].astype(np.float32)
        before = max(-start, 0)
        heard = min((before + len(sound) - WIDTH // 2) // hop + 1, CROP + DELAY)
        sound = np.pad(sound, (before, length - before - len(sound)), "edge")

        nearest = np.minimum(np.rint(instants[:CROP]).astype(int), n_frames - 1)
        below = np.minimum(instants[:CROP].astype(int), n_frames - 2)
        fraction = np.minimum(instants[:CROP] - below, 1)[:, None]
        # Aligners differ on a boundary by a frame or so.
        jittered = np.clip(nearest + rng.choice([-1, 0, 0, 0, 1]), 0, n_frames - 1)
        crop = {
            "position": (1 - fraction) * targets.positions[below]
            + fraction * targets.positions[below + 1],
            "hidden": targets.hidden[
                np.rint(instants[:CROP:STRIDE] / 2).astype(int).clip(0, len(targets.hidden) - 1)
            ],
            "state": self._states[index][jittered],
            "moving": targets.moving[nearest],
            "counts": np.arange(CROP) < heard,
        }
        chance = rng.random()
        if chance < 0.03:  # no speech at all
            sound = augment.noise(length, self._voices, rng) * (rng.random() < 0.9)
            crop["state"][:], crop["moving"][:], crop["counts"][:] = SILENT_STATE, 0, True
        else:
            if chance < 0.1:  # digital silence first, as from a synthesiser or a noise gate
                sound[: (muted := rng.integers(5, 60)) * hop + WIDTH // 2] = 0
                crop["state"][:muted], crop["moving"][: max(muted - 8, 0)] = SILENT_STATE, 0
            sound = augment.degrade(sound, self._voices, rng)
        frames = sliding_window_view(sound, WIDTH)[::hop][: CROP + DELAY]
        crop["mels"] = augment.mel_levels(frames, rng, is_child=self._lessons[index].is_child)
        if chance >= 0.03:
            crop["mels"][heard:] = crop["mels"][heard - 1]  # as the library pads a recording's end
        return crop

    def batch(self, schedule: Schedule, rng: Generator) -> dict[str, np.ndarray]:
        chosen = rng.choice(len(self._chances), schedule.batch, p=self._chances)
        crops = [self._draw(index, rng) for index in chosen]
        for crop in crops[: round(schedule.swapped_share * len(crops))]:
            _rearrange(crop, augment.swapped_fricatives(crop["state"], rng))
        return {name: np.stack([crop[name] for crop in crops]) for name in crops[0]}


def _losses(student: Student, teacher: Teacher, crops: dict[str, np.ndarray]) -> dict[str, Tensor]:
    crops = crops | {"soft": teacher.state_logits(crops["hidden"].astype(np.float32))}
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


def train(
    make_crops: Callable[[], Crops],
    teacher: Teacher,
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
    crops = make_crops()
    weights = LOSS_WEIGHTS | {
        n: LOSS_WEIGHTS[n] * schedule.trajectory_weight for n in _OF_TRAJECTORIES
    }
    totals: Counter[str] = Counter()
    began = time.monotonic()
    for step in progress(range(done + 1, schedule.steps + 1), "Training the student"):
        rate = schedule.rate * min(step / 100, 1, (1 - (step - 1) / schedule.steps) / 0.7)
        rng = np.random.default_rng([schedule.seed, step])
        losses = _losses(student, teacher, crops.batch(schedule, rng))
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
            partial = checkpoint.with_suffix(".partial")
            torch.save([step, *(part.state_dict() for part in parts)], partial)
            partial.replace(checkpoint)
    return student.cpu().eval()
