"""Kedro's configuration loader, with typed parameters and paths that reach the catalog."""

import os
import warnings
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.utils import find_kedro_project
from omegaconf import OmegaConf
from pydantic import SecretStr
from yaml import YAMLError

from patent_pipelines.errors import ParameterError
from patent_pipelines.locations import DEFAULT_SOURCE, LOCATIONS, locate

# Kedro itself calls this deprecated function, twice in every command.
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")

_CREDENTIALS = (
    "Cannot read credentials.yml. The USPTO's key goes on a line `uspto: {api_key: KEY}`."
)


class ProjectConfigLoader(OmegaConfigLoader):
    """In the catalog, `${location:NAME}` is the absolute path of the parameter NAME."""

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            from patent_pipelines.parameters import resolve

            paths = {name: self.location(name) for name in LOCATIONS}
            return paths | resolve(self._configured, self.runtime_params or {})
        if key == "credentials":
            return self._credentials()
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
        from patent_pipelines.parameters import SHARED

        local = self._read(self.default_run_env)
        # Choosing the papers' settings must not change which data is used.
        return {name: local[name] for name in SHARED if name in local} | self._read(self.env)

    def _credentials(self) -> dict[str, Any]:
        """`uspto` is always there, since the catalog names it. The local key serves every env."""
        found: dict[str, Any] = {}
        for env in (self.default_run_env, self.env):
            try:
                found |= self._plain(env)["credentials"]
            except MissingConfigException:
                continue
            except (YAMLError, ValueError, TypeError):
                # The parser's own message may quote the key.
                raise ParameterError(_CREDENTIALS) from None
        if not isinstance(uspto := found.get("uspto") or {}, Mapping):
            raise ParameterError(_CREDENTIALS)
        key = uspto.get("api_key") or os.environ.get("USPTO_API_KEY")
        return found | {"uspto": {"api_key": SecretStr(str(key)) if key else None}}

    def _plain(self, env: str | None) -> OmegaConfigLoader:
        return OmegaConfigLoader(
            self.conf_source,
            env,
            base_env=self.base_env,
            default_run_env=self.default_run_env,
            merge_strategy={"parameters": "soft"},
        )

    def _read(self, env: str | None) -> dict[str, Any]:
        try:
            return self._plain(env)["parameters"]
        except (MissingConfigException, YAMLError, ValueError) as error:
            raise ParameterError(f"Cannot read the parameters. {error}") from error
