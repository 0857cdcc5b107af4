"""Work in parallel through joblib with a progress bar, and keep results on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar, cast

import joblib
from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")
console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    return track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], description: str
) -> Iterator[Result]:
    """Results in order, from whichever backend `joblib.parallel_config` has chosen."""
    results = joblib.Parallel(return_as="generator")(map(joblib.delayed(function), items))
    return iter(progress(results, description, len(items)))


def cached(path: Path, compute: Callable[[], Result]) -> Result:
    """The result stored at `path`, computed first if need be. A killed run stores nothing."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + ".partial")
        joblib.dump(compute(), partial)
        partial.replace(path)
    return cast(Result, joblib.load(path))
