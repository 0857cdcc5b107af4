"""Kendall's tau-b of many variables with one, equal to SciPy's, ties included.

Discordant pairs are inversions, counted by a merge sort that runs on every variable at once.
"""

import numpy as np

from artinv.timebase import Floats, Integers

MOST_SAMPLES = 2**15 - 1  # two ranks share a 32-bit key
_LEAF = 64  # samples, within which every pair is compared
_BATCH_VALUES = 2**18  # so that a batch stays in the processor's cache


def _tied_pairs(ordered: np.ndarray) -> Integers:
    """For each sorted row, the pairs that are equal."""
    repeats = np.flatnonzero(ordered[:, 1:] == ordered[:, :-1])
    row = repeats // (ordered.shape[1] - 1)
    position, count = repeats + row, np.arange(len(repeats))  # a gap parts the rows
    run_starts = np.where(np.diff(position, prepend=-2) > 1, count, 0)
    earlier = count - np.maximum.accumulate(run_starts) + 1
    return np.bincount(row, earlier, len(ordered)).astype(np.int64)


def _inversions(ranks: Integers) -> Integers:
    """For each row, the pairs in which the earlier rank is the higher."""
    rows, n = ranks.shape
    size = max(1 << (n - 1).bit_length(), _LEAF)
    padded = np.full((rows, size), MOST_SAMPLES, np.int16)
    padded[:, :n] = ranks
    leaves = np.ascontiguousarray(padded.reshape(-1, _LEAF).T)
    counts = np.zeros(leaves.shape, np.uint8)
    for gap in range(1, _LEAF):
        counts[gap:] += (leaves[:-gap] > leaves[gap:]).view(np.uint8)
    total: Integers = (
        counts.sum(axis=0, dtype=np.uint16).reshape(rows, -1).sum(axis=1, dtype=np.int64)
    )
    keys, half = padded.astype(np.int32) << 1, _LEAF
    while half < size:
        # The lowest bit marks the later half. Each place that sorting moves one forward is a pair.
        blocks = keys.reshape(rows, -1, 2 * half)
        blocks[:, :, half:] |= 1
        blocks.sort()
        marks = blocks & 1
        keys ^= marks.reshape(rows, size)
        after = np.einsum("rbi,i->rb", marks, np.arange(2 * half, dtype=np.int32))
        total += (half * (3 * half - 1) // 2 - after).sum(axis=1)
        half *= 2
    return total


class Ranked:
    """Variables ranked once, for any number of correlations."""

    def __init__(self, samples: Floats) -> None:
        """`samples` is (observations, variables), all finite."""
        n, count = samples.shape
        if not 2 <= n <= MOST_SAMPLES:
            raise ValueError(f"Kendall's tau takes 2 to {MOST_SAMPLES} samples here, not {n}.")
        step = max(_BATCH_VALUES // n, 1)
        self._batches = [slice(first, first + step) for first in range(0, count, step)]
        self._ranks, self._ties = np.empty((count, n), np.int32), np.empty(count, np.int64)
        for batch in self._batches:
            values = np.ascontiguousarray(samples[:, batch].T)
            order = values.argsort() + n * np.arange(len(values))[:, None]
            ordered = values.take(order)
            dense = np.zeros(values.shape, np.int32)
            np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1, dtype=np.int32, out=dense[:, 1:])
            self._ranks[batch].reshape(-1)[order] = dense
            self._ties[batch] = _tied_pairs(ordered)

    def tau(self, other: Floats) -> Floats:
        """Each variable's tau with `other`; 0 where either is constant."""
        ranked = Ranked(other[:, None])
        pairs = len(other) * (len(other) - 1) // 2
        excess = pairs - self._ties - ranked._ties
        for batch in self._batches:
            keys = ranked._ranks << 16 | self._ranks[batch]
            keys.sort()
            excess[batch] += _tied_pairs(keys) - 2 * _inversions(keys & 0xFFFF)
        untied = (pairs - self._ties) * float(pairs - ranked._ties[0])
        return excess / np.sqrt(np.maximum(untied, 1))
