"""Any sample rate to ours, the same however the sound is cut into pieces."""

import numpy as np

from artinv.errors import InputError
from artinv.timebase import SAMPLE_RATE, Floats

LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
FILTER_SIZE = 64  # taps at the lower rate: 2 ms of look-ahead, or 4 ms from 8 kHz


class Resampler:
    """FFmpeg's polyphase filter. soxr works in blocks, which hold a stream back 40 to 120 ms."""

    def __init__(self, rate: int) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise InputError(
                "unsupported_sample_rate",
                f"The sample rate is {rate} Hz. Use one from {LOWEST_RATE} to {HIGHEST_RATE} Hz.",
            )
        self._rate = rate
        self._taken = self._given = 0
        self._newest = np.zeros(1, np.float32)
        if rate != SAMPLE_RATE:
            import av  # 30 MB and 50 ms that 16 kHz sound need not pay

            options = {"filter_size": str(FILTER_SIZE)}
            # Further threads would idle until garbage is collected, and hang a process that forks.
            self._filter = av.AudioResampler("flt", "mono", SAMPLE_RATE, options=options, threads=1)
            self._to_frame = av.AudioFrame.from_ndarray

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        samples = np.ascontiguousarray(samples, np.float32)
        if self._rate == SAMPLE_RATE:
            return samples
        self._taken += len(samples)
        if len(samples):
            self._newest = samples[-1:].copy()
        if last:  # holding the last value empties the filter with no click, whatever the offset
            samples = np.append(samples, self._newest.repeat(self._rate // 50))
        if not len(samples):
            return samples
        frame = self._to_frame(samples[None], format="flt", layout="mono")
        frame.sample_rate = self._rate
        pieces = [piece.to_ndarray()[0] for piece in self._filter.resample(frame)]
        due = round(self._taken * SAMPLE_RATE / self._rate) - self._given
        resampled = np.concatenate([samples[:0], *pieces])[:due]
        self._given += len(resampled)
        return resampled
