"""The teacher: linear probes on Whisper's hidden states, sharpened by phonetic knowledge.

It may look at all of a speaker's recordings, as its speed and delay do not matter.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import linalg, ndimage

from artinv.channels import CHANNELS, DEFAULT_CHANNELS, columns
from artinv.parallel import progress
from artinv.phones import N_STATES, SILENT_STATE
from artinv.timebase import Floats
from artinv_training.corpora.paired import by_speaker
from artinv_training.corpora.splits import MNGU0
from artinv_training.recipe import prior
from artinv_training.recipe.lessons import UNKNOWN, Lesson, moving

States = Callable[[Path], Floats]  # a recording's (steps, layers, width) at 50 Hz

PRIOR_GAIN = 1.25  # the prior explains only part of the movement; this brings it to unit spread
STEM_SHARE = 0.4  # of the targets of stem_e2va, whose sensors sit elsewhere than the others'
FITTED_PER_SPEAKER = 5  # recordings
DISCRIMINANTS, COMPONENTS = 80, 48
SOFTNESS = 10.0  # temperature of the teacher's phone probabilities
_SMOOTHING = (0.04, 0.24, 0.44, 0.24, 0.04)


@dataclass(frozen=True)
class Blend:
    """How much the teacher takes from each source."""

    # What the probe's error counts for on each, where mngu0's counts for 1.
    stem_weight: float  # each speaker's
    prior_weight: float
    ridge: float
    prior_share: float  # of the targets, where the phones are trusted
    closure_pull: float  # of the way to a closure that the targets fall short of


@dataclass(frozen=True)
class Targets:
    positions: Floats  # (frames, channels) z-scores
    hidden: Floats  # (steps, DISCRIMINANTS + COMPONENTS)
    moving: Floats  # (frames,)


@dataclass(frozen=True)
class Teacher:
    blend: Blend
    probe: Floats  # (inputs, channels)
    held_out_r: Floats  # (speakers with EMA, channels), each from a probe fitted without them
    summary: Floats  # (inputs, DISCRIMINANTS + COMPONENTS)
    centre: Floats  # (DISCRIMINANTS,)
    state_means: Floats  # (N_STATES, DISCRIMINANTS), about the centre
    state_log_priors: Floats

    def state_logits(self, hidden: Floats) -> Floats:
        evidence = hidden[..., :DISCRIMINANTS] @ self.state_means.T
        bias = 0.5 * np.square(self.state_means).sum(axis=1)
        return (evidence - bias) / SOFTNESS + self.state_log_priors


def _flat(states: Floats) -> Floats:
    return np.asarray(states, np.float32).reshape(len(states), -1)


def _smooth(steps: Floats) -> Floats:
    return ndimage.convolve1d(steps, _SMOOTHING, axis=0, mode="nearest")


def _phonetic(lesson: Lesson, n_frames: int) -> Floats:
    assert lesson.times is not None
    return PRIOR_GAIN * prior.trajectories(lesson.times.spans, lesson.times.phones, n_frames)


def _moments(lessons: list[Lesson], states: States) -> tuple[Floats, Floats]:
    """One speaker's mean products of inputs with inputs and with targets, about their means."""
    inputs, targets = [], []
    for lesson in lessons:
        steps = _smooth(_flat(states(lesson.audio)))
        if lesson.measured is None:
            wanted = _phonetic(lesson, 2 * len(steps))[::2]
            known = lesson.states(2 * len(steps))[::2] != SILENT_STATE
        else:
            wanted = lesson.measured[::2]
            known = np.isfinite(wanted).any(axis=1)
        inputs.append(steps[known])
        targets.append(np.nan_to_num(wanted[known]))
    x, y = np.concatenate(inputs), np.concatenate(targets)
    x -= x.mean(axis=0)
    return x.T @ x / len(x), x.T @ y / len(x)


def _discriminants(lessons: list[Lesson], states: States) -> tuple[Floats, Floats, Floats, Floats]:
    """Directions that tell the thirds of phones apart; the centre, class means and log priors."""
    inputs, labels = [], []
    for lesson in lessons:
        steps = states(lesson.audio)
        known = (label := lesson.states(2 * len(steps))[::2]) != UNKNOWN
        inputs.append(_flat(steps)[known])
        labels.append(label[known])
    x, members = np.concatenate(inputs), np.eye(N_STATES, dtype=np.float32)[np.concatenate(labels)]
    centre, counts = x.mean(axis=0), members.sum(axis=0) + 1
    x -= centre
    means, shares = members.T @ x / counts[:, None], counts / counts.sum()
    between = (means.T * shares) @ means
    within = x.T @ x / len(x) - between
    solved = linalg.solve(within + 0.05 * np.diag(np.diag(within)), means.T, assume_a="pos")
    whitened = linalg.sqrtm(means @ solved + 1e-3 * np.eye(N_STATES)).real
    axes = linalg.svd(whitened * np.sqrt(shares))[0][:, :DISCRIMINANTS]
    directions = (solved @ linalg.solve(whitened, axes)).astype(np.float32)
    return directions, centre @ directions, means @ directions, np.log(shares)


def fit_teacher(lessons: Sequence[Lesson], states: States, blend: Blend) -> Teacher:
    speakers = by_speaker(lessons).values()
    spoken = [own[:FITTED_PER_SPEAKER] for own in speakers if own[0].times is not None]
    flawless = [own for own in spoken if all(np.all(lesson.trusted) for lesson in own)]
    gram, cross = np.zeros(()), np.zeros(())
    for own in progress(flawless, "Fitting the teacher"):
        own_gram, own_cross = _moments(own, states)
        gram, cross = gram + own_gram / len(flawless), cross + own_cross / len(flawless)
    scale = np.sqrt(np.diag(gram))
    variances, axes = linalg.eigh(
        gram / np.outer(scale, scale), subset_by_index=(len(gram) - COMPONENTS, len(gram) - 1)
    )
    components = axes / scale[:, None] / np.sqrt(variances)

    # A speaker counts only toward the channels that it has: stem_e2va has no jaw.
    measured = [own for own in speakers if own[0].measured is not None]
    has = np.array([np.isfinite(own[0].measured).any(axis=0) for own in measured])  # type: ignore[arg-type]
    moments = [_moments(own, states) for own in measured]
    weights = np.array([1.0 if own[0].speaker == MNGU0 else blend.stem_weight for own in measured])

    def fit_probe(counted: Floats) -> Floats:
        probe = np.zeros((len(gram), len(CHANNELS)), np.float32)
        for present in np.unique(has, axis=1).T:
            left, right = (
                blend.prior_weight * gram + blend.ridge * np.diag(scale**2),
                blend.prior_weight * cross,
            )
            for weight, (own_gram, own_cross) in zip(counted * present, moments, strict=True):
                left, right = left + weight * own_gram, right + weight * own_cross
            chosen = (has == present[:, None]).all(axis=0)
            probe[:, chosen] = linalg.solve(left, right[:, chosen], assume_a="pos")
        return probe

    held_out_r = np.full(has.shape, np.nan)
    for index, (own_gram, own_cross) in enumerate(moments):  # the targets have unit variance
        probe = fit_probe(weights * (np.arange(len(weights)) != index))
        r = (probe * own_cross).sum(axis=0) / np.sqrt((probe * (own_gram @ probe)).sum(axis=0))
        held_out_r[index, has[index]] = r[has[index]]

    directions, *classes = _discriminants([lesson for own in spoken for lesson in own], states)
    summary = np.hstack([directions, components]).astype(np.float32)
    return Teacher(blend, fit_probe(weights), held_out_r, summary, *classes)


def _at_frame_rate(steps: Floats) -> Floats:
    following = np.vstack([steps[1:], steps[-1:]])
    return np.stack([steps, (steps + following) / 2], axis=1).reshape(2 * len(steps), -1)


def _sharpened(lesson: Lesson, probed: Floats, blend: Blend) -> Floats:
    """The probe's estimate, moved toward what else is known of the recording."""
    if lesson.measured is not None:
        measured = np.full_like(probed, np.nan)
        measured[: len(lesson.measured)] = lesson.measured
        share = 1.0 if lesson.speaker == MNGU0 else STEM_SHARE
        return probed + share * _smooth(np.nan_to_num(measured - probed))
    if lesson.times is None:
        return probed
    phonetic, states = _phonetic(lesson, len(probed)), lesson.states(len(probed))
    trust = ndimage.gaussian_filter1d((states != UNKNOWN).astype(np.float32), 2.0)[:, None]
    mixed = probed + blend.prior_share * trust * (phonetic - probed)
    heights = columns(DEFAULT_CHANNELS)
    closing = trust * np.clip(phonetic[:, heights] - 0.6, 0, 1)
    shortfall = np.maximum(phonetic - mixed, 0)[:, heights]
    mixed[:, heights] += blend.closure_pull * _smooth(closing * shortfall)
    return mixed


def teach(teacher: Teacher, lessons: Sequence[Lesson], states: States) -> list[Targets]:
    """Targets for all the lessons of one speaker, as z-scores over that speaker's speech."""
    readings = np.hstack([teacher.probe, teacher.summary])
    probed, hidden, speaking = [], [], []
    for lesson in lessons:
        positions, summary = np.hsplit(_flat(states(lesson.audio)) @ readings, [len(CHANNELS)])
        summary[:, :DISCRIMINANTS] -= teacher.centre
        heard = teacher.state_logits(summary).argmax(axis=1).repeat(2)
        labelled = lesson.states(len(heard)) if lesson.times else heard
        probed.append(_at_frame_rate(_smooth(positions)))
        hidden.append(summary)
        silent = labelled == SILENT_STATE
        speaking.append(~silent | silent.all())  # every lesson has speech, heard or not
    speech = np.concatenate(speaking)
    spoken = np.concatenate(probed)[speech]
    hidden_mean = np.concatenate(hidden)[speech[::2]].mean(axis=0)
    hidden_mean[:DISCRIMINANTS] = 0
    return [
        Targets(
            _sharpened(
                lesson, (positions - spoken.mean(axis=0)) / spoken.std(axis=0), teacher.blend
            ),
            (summary - hidden_mean).astype(np.float16),
            moving(mask).astype(np.float32),
        )
        for lesson, positions, summary, mask in zip(lessons, probed, hidden, speaking, strict=True)
    ]
