"""The training package's exception."""

from artinv.errors import InputError


class CorpusError(InputError):
    """A corpus, or one of its files, that cannot be used as it is."""

    def __init__(self, detail: str) -> None:
        super().__init__("bad_corpus", detail)

    def __reduce__(self) -> tuple[type["CorpusError"], tuple[str]]:
        return CorpusError, (self.detail,)
