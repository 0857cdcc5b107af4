"""The library's exceptions. Each has a stable `code`, and a message with cause and remedy."""


class ArtinvError(Exception):
    """The root of every error that artinv raises on purpose."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class InputError(ArtinvError):
    """A recording, alignment, text or option that cannot be used as it is."""


class NotAudioError(InputError):
    """Bytes that hold no audio in a format that we read."""


class LimitError(InputError):
    """Input past a stated limit."""


class ModelError(ArtinvError):
    """A model folder that is missing, damaged or of a newer format."""


def quoted(text: object, longest: int = 40) -> str:
    """A user's text as an error message shows it: short, with control characters escaped."""
    shown = str(text)
    return repr(shown if len(shown) <= longest else shown[:longest] + "…")
