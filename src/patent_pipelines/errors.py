"""Faults that the user can mend. The command line shows them without a traceback."""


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
