"""Kedro's project settings."""

import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from kedro.utils import find_kedro_project
from packaging.version import Version

from patent_pipelines.config import ProjectConfigLoader
from patent_pipelines.hooks.capacity import CapacityHooks
from patent_pipelines.hooks.reuse import ReuseHooks
from patent_pipelines.session import TrackedSession

CONFIG_LOADER_CLASS = ProjectConfigLoader
SESSION_CLASS = TrackedSession
HOOKS = (ReuseHooks(), CapacityHooks())
# Outside a project, Kedro-Viz's hooks only complain that they have nowhere to write.
DISABLE_HOOKS_FOR_PLUGINS = (
    "kedro-telemetry",
    *["kedro-viz"] * (not find_kedro_project(Path.cwd())),
)

if sys.argv[1:2] == ["viz"]:
    # Kedro-Viz asks PyPI for its latest version, and has no setting that stops it.
    installed = Version(version("kedro-viz"))
    for name in ("kedro_viz.integrations.pypi", "kedro_viz.api.rest.responses.version"):
        vars(import_module(name))["get_latest_version"] = lambda: installed
