"""Where a run reads and writes: the one place that resolves paths."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from patent_pipelines.errors import ParameterError

LOCATIONS = ("source", "extra", "schemes", "pairs", "routing", "model", "input", "data_dir")
"""The parameters that are paths."""
DEFAULT_SOURCE, DEFAULT_DATA_DIR = "data/01_raw", "data"


def locate(
    name: str, configured: Mapping[str, Any], given: Mapping[str, Any], project: Path
) -> Path | None:
    """A path from `--params` starts at the working folder; one from `conf/`, at the project."""
    value, base = (given[name], Path.cwd()) if name in given else (configured.get(name), project)
    if value is None and name not in given:
        return project / DEFAULT_DATA_DIR if name == "data_dir" else None
    # An unset shell variable arrives as an empty value, which must not pass for the default.
    if isinstance(value, bool) or not isinstance(value, str | int | Path) or not str(value).strip():
        raise ParameterError(f"The parameter {name} must be a path, not {value or ''!r}.")
    return (base / Path(str(value)).expanduser()).resolve()
