"""Tell the user how long work will take, and pass its curves to whoever records them."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Recorder = Callable[[str, int, Mapping[str, float]], None]
FIRST_ESTIMATE_SECONDS, LONGEST_SILENCE_SECONDS = 5, 300

_recorders: list[Recorder] = []


class Progress:
    """Logs an estimate after a few seconds, then ever less often. Quick work logs nothing.

    The first `slow_start` units, which set things up, do not count towards the estimate.
    """

    def __init__(
        self, title: str, total: int | None, unit: str, done: int, slow_start: int = 0
    ) -> None:
        self._title, self._total, self._unit = title, total, unit
        self._done, self._done_before = done, done + slow_start
        self._began = time.monotonic()
        self._next: float = FIRST_ESTIMATE_SECONDS

    def advance(self, count: int = 1) -> None:
        self._done += count
        if self._done <= self._done_before:
            self._began = time.monotonic()
        elapsed = time.monotonic() - self._began
        if elapsed >= self._next and self._done_before < self._done < (self._total or math.inf):
            state = f"{self._done:,} {self._unit} so far"
            if self._total:
                left = elapsed * (self._total - self._done) / (self._done - self._done_before)
                state = (
                    f"{self._done:,} of {self._total:,} {self._unit}, about {duration(left)} left"
                )
            logger.info("%s: %s.", self._title, state)
            self._next = elapsed + min(max(20, elapsed / 2), LONGEST_SILENCE_SECONDS)


def tracked(items: Iterable[Item], title: str, unit: str, sizes: Sequence[int]) -> Iterator[Item]:
    """`items`, each of which is `sizes` units of the work."""
    progress = Progress(title, sum(sizes), unit, 0)
    for item, size in zip(items, sizes, strict=True):
        progress.advance(size)
        yield item


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def record(curve: str, step: int, values: Mapping[str, float]) -> None:
    for recorder in _recorders:
        recorder(curve, step, values)


@contextmanager
def recording(recorder: Recorder) -> Iterator[None]:
    _recorders.append(recorder)
    try:
        yield
    finally:
        _recorders.remove(recorder)
