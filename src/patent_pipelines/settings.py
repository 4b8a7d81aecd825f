"""Kedro's project settings."""

from patent_pipelines.config import ProjectConfigLoader
from patent_pipelines.hooks.reuse import ReuseHooks
from patent_pipelines.session import TrackedSession

CONFIG_LOADER_CLASS = ProjectConfigLoader
SESSION_CLASS = TrackedSession
HOOKS = (ReuseHooks(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
