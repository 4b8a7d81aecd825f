"""The memory that work may use, and the refusal of work that needs more."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from patent_pipelines.errors import CapacityError, ParameterError

MEMORY_VARIABLE = "PATENT_PIPELINES_MEMORY_GB"
_CONTAINER_LIMITS = ["memory.max", "memory/memory.limit_in_bytes"]
_PROCESS = 0.7e9


def check_memory(work: str, needed: float, remedy: str) -> None:
    """`needed` is in bytes, beside those of Python and its libraries."""
    if _PROCESS + needed > (limit := memory_limit()):
        raise CapacityError(
            f"{work} needs about {in_units(_PROCESS + needed)} of memory, and there is "
            f"{in_units(limit)}. Give {remedy}. To try all the same, set {MEMORY_VARIABLE} higher."
        )


def memory_limit() -> float:
    """The machine's bytes, or its container's."""
    if asked := os.environ.get(MEMORY_VARIABLE):
        try:
            return float(asked) * 1e9
        except ValueError:
            raise ParameterError(f"{MEMORY_VARIABLE} must be a number, not {asked!r}.") from None
    limits = [psutil.virtual_memory().total]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)


def in_units(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e8 else f"{size / 1e6:,.1f} MB"
