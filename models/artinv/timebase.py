"""The one place that converts between samples, frames and seconds.

Frame i belongs to the instant i / FRAME_RATE, and every window is centred on its instant.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SAMPLE_RATE = 16_000
FRAME_RATE = 100
HOP = SAMPLE_RATE // FRAME_RATE

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Booleans = NDArray[np.bool_]


def frame_count(n_samples: int) -> int:
    """The frames that cover a recording: the last lies less than one hop before its end."""
    return n_samples // HOP + 1


def frame_times(n_frames: int) -> Floats:
    """The instant of each frame, in seconds."""
    return np.arange(n_frames) / FRAME_RATE


def nearest_frame(seconds: ArrayLike) -> Integers:
    """The frame nearest each instant; a nanosecond settles ties however the time was written."""
    return np.floor(np.asarray(seconds) * FRAME_RATE + 0.5 + 1e-7).astype(np.intp)


def frame_spans(times: Floats, n_frames: int) -> Integers:
    """(n, 2) start and end seconds as half-open frame ranges, none empty or out of bounds."""
    first = np.clip(nearest_frame(times[:, 0]), 0, n_frames - 1)
    return np.column_stack([first, np.clip(nearest_frame(times[:, 1]), first + 1, n_frames)])
