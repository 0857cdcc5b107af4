"""The slow half of the recipe: align, teach and train. Each stage is kept in the work folder."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import torch

from artinv.audio.recording import read_audio
from artinv.frontends.encoder import Encoder
from artinv.mixtures import Affine
from artinv.parallel import console, progress
from artinv_training.cache import cached
from artinv_training.corpora.speech import training_speech
from artinv_training.corpora.splits import Splits
from artinv_training.fitting.gaussians import affine
from artinv_training.recipe import export, pretrained, sphinx, student
from artinv_training.recipe.lessons import Lesson, paired_lessons, speech_lesson
from artinv_training.recipe.network import Shape
from artinv_training.recipe.teacher import Targets, Teacher, by_speaker, fit_teacher, teach

CALIBRATION_RECORDINGS = 60


@dataclass(frozen=True)
class Taught:
    lessons: list[Lesson]
    targets: list[Targets]
    teacher: Teacher
    unaligned_share: float  # of the transcribed speech's length


@dataclass(frozen=True)
class Distilled:
    exact: Encoder
    quantised: Encoder
    states: Affine
    moving: Affine  # the logits of resting and of moving


def teach_all(corpora: Path, work: Path, whisper: str = pretrained.WHISPER) -> Taught:
    speech = training_speech(corpora)
    times = sphinx.align_all(speech, work)
    seconds = np.array([soundfile.info(one.audio).duration for one in speech])
    failed = np.array([found is None for found in times])
    unaligned = float(seconds[failed].sum() / seconds.sum())
    console.print(
        f"{failed.sum()} of {len(speech)} utterances ({unaligned:.2%} of the speech) did not align."
    )
    lessons = [speech_lesson(one, found) for one, found in zip(speech, times, strict=True) if found]
    speakers = by_speaker(lessons + paired_lessons(Splits(corpora).training()))
    lessons = [lesson for own in speakers for lesson in own]
    states = partial(pretrained.cached_states, whisper, work)
    teacher = cached(work / "teacher.joblib", lambda: fit_teacher(lessons, states))
    targets = cached(
        work / "targets.joblib",
        lambda: [
            one for own in progress(speakers, "Teaching") for one in teach(teacher, own, states)
        ],
    )
    return Taught(lessons, targets, teacher, unaligned)


def _as_affine(layer: torch.nn.Linear) -> Affine:
    return affine(layer.weight.detach().numpy().T, layer.bias.detach().numpy())


def distil(taught: Taught, work: Path, shape: Shape, schedule: student.Schedule) -> Distilled:
    crops = partial(student.Crops, taught.lessons, taught.targets, schedule.seed)
    trained = student.train(crops, taught.teacher, shape, schedule, work / "student.pt")
    exact = export.to_onnx(trained)
    spread_out = taught.lessons[:: max(len(taught.lessons) // CALIBRATION_RECORDINGS, 1)]
    quantised = export.quantise(exact, [read_audio(lesson.audio).samples for lesson in spread_out])
    moving = _as_affine(trained.moving)
    both = Affine(np.pad(moving.matrix, ((0, 0), (1, 0))), np.pad(moving.bias, (1, 0)))
    return Distilled(exact, quantised, _as_affine(trained.states), both)
