"""A checked recording, at our sample rate, in one channel."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from artinv.audio.decoders import (
    BLOCK_VALUES,
    SPHERE_HEADER,
    Block,
    as_floats,
    decode,
    stated_samples,
)
from artinv.audio.resample import Resampler
from artinv.errors import InputError
from artinv.limits import DEFAULT_LIMITS, Limits
from artinv.timebase import SAMPLE_RATE, Floats

AudioSource = str | os.PathLike[str] | bytes | IO[bytes] | np.ndarray
MOST_CHANNELS = 64
LARGEST_SAMPLE = 2.0**32  # float files may hold unscaled 32-bit integers, but nothing larger
CODEC_PADDING = 0.1  # s that an encoder may add, and that do not count toward the limit


@dataclass(frozen=True)
class Recording:
    samples: Floats  # at SAMPLE_RATE
    source_rate: int
    duration: float  # s
    clipped_share: float  # of the source's samples
    is_incomplete: bool = False


def check_samples(samples: Floats) -> tuple[float, float]:
    """The lowest and the highest, which must be sound."""
    lowest, highest = float(samples.min(initial=np.inf)), float(samples.max(initial=-np.inf))
    if not (lowest >= -LARGEST_SAMPLE and highest <= LARGEST_SAMPLE):
        raise InputError(
            "invalid_samples",
            "The audio holds NaN, infinite or absurdly large samples. Export it again.",
        )
    return lowest, highest


def _mono(block: Floats) -> Floats:
    """The channels' mean. One wired the other way round is flipped, or it would cancel the rest."""
    if block.shape[1] == 1:
        return block[:, 0]
    some = block[:: len(block) // 2000 + 1].astype(np.float64)
    centred = some - some.mean(axis=0)
    power = np.einsum("ij,ij->j", centred, centred)
    opposed = centred[:, power.argmax()] @ centred < -0.9 * np.sqrt(power * power.max())
    return block @ (np.where(opposed, -1, 1) / block.shape[1]).astype(np.float32)


def _count_clipped(block: Floats, lowest: float, highest: float) -> int:
    """Samples in flat runs at either extreme, so that clipping shows after a change of gain too."""
    margin = 0.001 * (highest - lowest)
    if margin < 1e-5:  # too few steps of a 16-bit converter to tell a flat top from a round one
        return 0
    at_rail = (block >= highest - margin) | (block <= lowest + margin)
    return int(np.count_nonzero(at_rail[1:] & at_rail[:-1])) // block.shape[1]


def _gather(blocks: Iterable[Block], limits: Limits) -> Recording:
    pieces: list[Floats] = []
    resampler, source_rate, count, clipped = None, 0, 0, 0
    lowest, highest = np.inf, -np.inf
    for rate, block in blocks:
        if resampler is None:
            resampler, source_rate = Resampler(rate), rate
        if rate != source_rate:
            raise InputError(
                "damaged_audio", "The sample rate changes partway through. Export it as one WAV."
            )
        count += len(block)
        limits.check("max_seconds", count / rate - CODEC_PADDING)
        low, high = check_samples(block)
        lowest, highest = min(lowest, low), max(highest, high)
        clipped += _count_clipped(block, lowest, highest)
        pieces.append(resampler.push(_mono(block)))
    if resampler is None or count * SAMPLE_RATE < source_rate:
        raise InputError("empty_audio", "The audio has no samples. Check that it was recorded.")
    pieces.append(resampler.push(np.empty(0), last=True))
    return Recording(np.concatenate(pieces), source_rate, count / source_rate, clipped / count)


def _array_blocks(samples: np.ndarray, rate: int | None) -> Iterable[Block]:
    if rate is None:
        raise InputError("missing_sample_rate", "An array of samples needs its `sample_rate`.")
    table = samples[:, None] if samples.ndim == 1 else samples
    if table.ndim != 2 or not 0 < table.shape[1] <= MOST_CHANNELS or table.dtype.kind not in "fiu":
        raise InputError(
            "invalid_samples",
            f"Samples must be numbers shaped (samples,) or (samples, channels), not {table.dtype} "
            f"shaped {samples.shape}.",
        )
    for first in range(0, len(table), BLOCK_VALUES):
        yield int(rate), as_floats(table[first : first + BLOCK_VALUES])


def read_audio(
    source: AudioSource, *, sample_rate: int | None = None, limits: Limits = DEFAULT_LIMITS
) -> Recording:
    """Read a path, a file's bytes, an open binary file, or samples at `sample_rate`."""
    if isinstance(source, np.ndarray):
        return _gather(_array_blocks(source, sample_rate), limits)
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return read_audio(file, limits=limits)
    if isinstance(source, bytes):
        source = io.BytesIO(source)
    elif not source.seekable():
        source = io.BytesIO(source.read(limits.max_audio_bytes + 1))
    limits.check("max_audio_bytes", source.seek(0, io.SEEK_END))
    source.seek(0)
    recording = _gather(decode(source), limits)
    decoded = round(recording.duration * recording.source_rate)
    source.seek(0)
    return replace(recording, is_incomplete=decoded < stated_samples(source.read(SPHERE_HEADER)))
