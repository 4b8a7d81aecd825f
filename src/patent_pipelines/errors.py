"""Faults that the user can mend. The command line shows them without a traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NO_ROOM = re.compile(
    "No space left on device|Disk quota exceeded|File too large|disk is full|disk I/O error"
    r"|\d+ requested and \d+ written"
)


class UserError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class ParameterError(UserError):
    """A parameter is unknown or has an impossible value."""


class InputError(UserError):
    """An input is missing, unreadable or not enough for the job."""


class StorageError(UserError):
    """A stored result is missing, stale, damaged or in the way."""


class ClusterError(UserError):
    """A Dask cluster cannot do the work."""


class CapacityError(UserError):
    """The work would not fit into this machine's memory or disk."""


def root_cause(error: BaseException) -> BaseException:
    """The `UserError` or `OSError` that Kedro has wrapped in `error`, or else `error` itself."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, UserError | OSError):
        cause = cause.__cause__
    return cause or error


@contextmanager
def naming_a_full_disk(folder: Path) -> Iterator[None]:
    """Arrow, SQLite, torch and the rest each say it in an error of their own."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not (found := _NO_ROOM.search(str(cause))):
            cause = cause.__cause__ or cause.__context__
        if not (cause and found):
            raise
        raise StorageError(
            f"The disk of {folder} is full or failing ({found[0]}). Earlier results are intact: "
            "make room, and run the same command to go on."
        ) from error
