"""Restores TIMIT files that were once copied as text, as a fifth of the public sample was.

Each CR LF in the samples lost its CR. From there on the bytes pair up wrongly and decode as noise.
"""

from pathlib import Path

import numpy as np

from artinv.audio.decoders import SPHERE_HEADER, stated_samples

_CR, _LF = 13, 10


def restored_bytes(path: Path) -> bytes:
    """The file with the CRs that its header misses put back, where they make it smoothest."""
    data = path.read_bytes()
    body = np.frombuffer(data, np.uint8, offset=SPHERE_HEADER)
    missing = 2 * stated_samples(data[:SPHERE_HEADER]) - len(body)
    if missing <= 0:
        return data
    # A sample's high byte changes little from the last one's, and its low byte at random.
    signed = body.view(np.int8).astype(int)
    roughness = np.log1p(np.abs(signed - np.roll(signed, 2)))
    is_odd = np.arange(len(body)) % 2
    costs = np.cumsum([roughness * is_odd, roughness * (1 - is_odd)], axis=1)
    best, entries = costs[0], []
    for count in range(1, missing + 1):
        entries.append(np.where(body == _LF, np.roll(best - costs[count % 2], 1), np.inf))
        best = np.minimum.accumulate(entries[-1]) + costs[count % 2]
    places = [len(body)]
    for entry in reversed(entries):
        places.append(int(entry[: places[-1]].argmin()))
    return data[:SPHERE_HEADER] + np.insert(body, places[1:], _CR).tobytes()
