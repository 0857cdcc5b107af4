"""What an alignment file holds, before and after its labels are understood."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from artinv.errors import InputError

Kind = Literal["phones", "words"]


class Interval(NamedTuple):
    start: float
    end: float
    label: str
    where: str  # for error messages: "line 7"


@dataclass
class Tier:
    name: str
    intervals: list[Interval] = field(default_factory=list)
    speaker: str = ""
    kind: Kind | None = None  # None where the file does not say
    unit: float | None = 1.0  # seconds in each unit of time; None where the file does not say


class Segment(NamedTuple):
    """One interval that is not silence, in seconds."""

    start: float
    end: float
    label: str
    phone: str | None
    stress: int | None = None


class WordSpan(NamedTuple):
    start: float
    end: float
    text: str
    segments: tuple[int, ...]


@dataclass(frozen=True)
class Alignment:
    segments: list[Segment]
    words: list[WordSpan]


def malformed(detail: str) -> InputError:
    return InputError("malformed_alignment", detail)
