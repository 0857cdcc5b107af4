"""A model: everything from samples to feedback."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from artinv.alignment.reader import AlignmentSource
from artinv.analysis import analyse
from artinv.audio.recording import AudioSource, read_audio
from artinv.channels import choose_channels
from artinv.expectation import choose_candidates, read_expectation
from artinv.hearing import Hearing
from artinv.limits import DEFAULT_LIMITS, Limits
from artinv.manifest import Manifest
from artinv.parts import Parts
from artinv.results import Analysis
from artinv.stream import Stream
from artinv.timebase import SAMPLE_RATE


@dataclass(frozen=True, eq=False)
class Model:
    """Get one from `artinv.load`. It holds no state, so threads may share it."""

    name: str
    manifest: Manifest = field(repr=False)
    parts: Parts = field(repr=False)

    def analyze(
        self,
        audio: AudioSource,
        alignment: AlignmentSource | None = None,
        *,
        text: str | None = None,
        phones: str | None = None,
        tier: str | None = None,
        phone_set: str | None = None,
        channels: str | Sequence[str] | None = None,
        candidates: str | Sequence[str] | None = None,
        sample_rate: int | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Analysis:
        """Trajectories and strokes; with `alignment`, `text` or `phones`, also each phone.

        `audio` is a path, a file's bytes, an open file, or an array at `sample_rate`. `alignment`
        is a path, a file's bytes or text, or parsed JSON. The rest are the fields of
        `POST /v1/analyze`. Raises `InputError` for input that cannot be used.
        """
        shown, allowed = choose_channels(channels), choose_candidates(candidates)
        recording = read_audio(audio, sample_rate=sample_rate, limits=limits)
        expectation = read_expectation(
            recording, alignment, text, phones, tier=tier, phone_set=phone_set, limits=limits
        )
        return analyse(self.name, Hearing(self.parts, recording), expectation, shown, allowed)

    def stream(
        self, sample_rate: int = SAMPLE_RATE, *, channels: str | Sequence[str] | None = None
    ) -> Stream:
        """Trajectories of sound that arrives in pieces, equal to those of the whole recording."""
        return Stream(self.parts, sample_rate, choose_channels(channels))
