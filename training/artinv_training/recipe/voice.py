"""Other people's sentences, said again with the frames of a speaker whose mouth was measured.

Shown only that speaker's seven sentences, the student learns them by heart. Shown the same frames
in ever new orders, it must learn how each sound goes with its position.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from artinv.audio.recording import read_audio
from artinv.frontends.encoder import DELAY, STRIDE
from artinv.timebase import Floats, Integers
from artinv_training.recipe import augment
from artinv_training.recipe.lessons import Lesson
from artinv_training.recipe.network import input_levels
from artinv_training.recipe.teacher import Targets

POSITION_WEIGHT = 4.0  # in the distance between frames, where the hidden state's is 1
NEIGHBOUR_WEIGHTS = (0.5, 1.4, 2.0, 1.4, 0.5)  # frames match if those around them do too
MOST_AVERAGED = 3
MEASURED_SHARE = 0.9  # of the new targets; the rest is the teacher's, for the first speaker


def _keys(hidden: Floats, positions: Floats) -> Floats:
    both = [hidden.repeat(STRIDE, axis=0)[: len(positions)], POSITION_WEIGHT * positions]
    return np.hstack(both, dtype=np.float32)


class Voice:
    def __init__(self, lessons: Sequence[Lesson], targets: Sequence[Targets]) -> None:
        levels = [input_levels(read_audio(lesson.audio).samples) for lesson in lessons]
        positions = [t.positions[: len(own)] for t, own in zip(targets, levels, strict=True)]
        keys = [_keys(t.hidden, own) for t, own in zip(targets, positions, strict=True)]
        self._levels, self._positions, self._keys = map(np.concatenate, (levels, positions, keys))
        self._lengths = np.square(self._keys).sum(axis=1)

    def _nearest(self, keys: Floats, count: int) -> Integers:
        """(frames, count) indexes of this speaker's frames."""
        reach = len(NEIGHBOUR_WEIGHTS) // 2
        distances = np.pad(self._lengths - 2 * keys @ self._keys.T, reach, "edge")
        total = np.zeros((len(keys), len(self._keys)), np.float32)
        for shift, weight in enumerate(NEIGHBOUR_WEIGHTS):
            total += weight * distances[shift : shift + len(keys), shift : shift + len(self._keys)]
        nearest = []
        for _ in range(count):
            nearest.append(total.argmin(axis=1))
            total[np.arange(len(keys)), nearest[-1]] = np.inf
        return np.column_stack(nearest)

    def say(self, crop: dict[str, np.ndarray], rng: Generator) -> None:
        """Replace the crop's sound and positions with this speaker's. Its phones stay."""
        keys = _keys(crop["hidden"], crop["position"])
        nearest = self._nearest(keys, int(rng.integers(MOST_AVERAGED)) + 1)
        # Only a little: with the usual augmentation, this speaker would not be known again.
        colour = augment.ripple(2.5, rng) / 10 + rng.normal(0, 0.1)
        levels = self._levels[nearest].mean(axis=1) + colour.astype(np.float32)
        crop["mels"] = np.pad(levels, ((0, DELAY), (0, 0)), "edge")
        crop["counts"][-DELAY:] = False
        offset = self._positions[nearest].mean(axis=1) - crop["position"]
        crop["position"] += MEASURED_SHARE * gaussian_filter1d(offset, 1.5, axis=0)
