"""Kedro's configuration loader, with typed parameters and paths that reach the catalog."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.utils import find_kedro_project
from omegaconf import OmegaConf
from yaml import YAMLError

from patent_pipelines.errors import ParameterError
from patent_pipelines.locations import DEFAULT_SOURCE, LOCATIONS, locate

# Kedro itself calls this deprecated function, twice in every command.
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")


class ProjectConfigLoader(OmegaConfigLoader):
    """In the catalog, `${location:NAME}` is the absolute path of the parameter NAME."""

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            from patent_pipelines.parameters import resolve

            paths = {name: self.location(name) for name in LOCATIONS}
            return paths | resolve(self._configured, self.runtime_params or {})
        if key == "catalog":
            paths = {name: self.location(name) for name in (*LOCATIONS, "default_source")}
            OmegaConf.register_resolver("location", lambda name: paths[name], replace=True)
        return super().__getitem__(key)

    def check(self, pipelines: list[str]) -> None:
        from patent_pipelines.parameters import owner, resolve

        resolve(self._configured, self.runtime_params or {}, list(map(owner, pipelines)))

    def location(self, name: str) -> str | None:
        project = find_kedro_project(Path(self.conf_source).resolve()) or Path.cwd()
        if name == "default_source":
            return (project / DEFAULT_SOURCE).as_posix()
        path = locate(name, self._configured, self.runtime_params or {}, project)
        return path.as_posix() if path else None

    @cached_property
    def _configured(self) -> dict[str, Any]:
        """The files' parameters without `--params`, which must outrank a pipeline's own block."""
        local = self._read(self.default_run_env)
        # Choosing the papers' settings must not change which data is used.
        return {name: local[name] for name in LOCATIONS if name in local} | self._read(self.env)

    def _read(self, env: str | None) -> dict[str, Any]:
        try:
            return OmegaConfigLoader(
                self.conf_source,
                env,
                base_env=self.base_env,
                default_run_env=self.default_run_env,
                merge_strategy={"parameters": "soft"},
            )["parameters"]
        except (MissingConfigException, YAMLError, ValueError) as error:
            raise ParameterError(f"Cannot read the parameters. {error}") from error
