"""A Kedro session that holds the data folder, reuses what is current and records the run."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

from kedro.framework.session import KedroSession
from kedro.runner import ParallelRunner

from patent_pipelines.config import ProjectConfigLoader
from patent_pipelines.errors import ParameterError, naming_a_full_disk
from patent_pipelines.parallel import serial_blas
from patent_pipelines.progress import recording
from patent_pipelines.storage import holding


class TrackedSession(KedroSession):
    def run(
        self,
        pipeline_name: str | None = None,
        pipeline_names: list[str] | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> dict[str, Any]:
        """The MLflow run opens here: hooks see neither a bad parameter nor Ctrl-C."""
        from patent_pipelines.hooks.mlflow_run import mlflow_run
        from patent_pipelines.hooks.tracking import TrackingHooks

        names = [pipeline_name] if pipeline_name else pipeline_names or ["cpc_sparse"]
        loader = cast(ProjectConfigLoader, self._get_config_loader())
        data_dir = Path(str(loader.location("data_dir")))
        if data_dir.is_file():
            raise ParameterError(f"data_dir must be a folder, and {data_dir} is a file.")
        if isinstance(kwargs.get("runner"), ParallelRunner):
            raise ParameterError("Leave out ParallelRunner: each node already uses every core.")
        if "download" in names and len(set(names)) > 1:
            raise ParameterError(
                "Run download by itself first: a run lists its input as it starts."
            )
        with (
            naming_a_full_disk(data_dir),
            holding(data_dir),
            mlflow_run(data_dir, names, self.store) as run,
            recording(run.log_point),
            serial_blas(),
            ExitStack() as cluster,
        ):
            loader.check(names)
            if address := loader["parameters"]["scheduler"]:
                from patent_pipelines.cluster import on_cluster

                cluster.enter_context(on_cluster(address, data_dir))
            self._hook_manager.register(tracking := TrackingHooks(run))
            # An output counts as missing unless its fingerprint matches: see `ReuseHooks`.
            kwargs["only_missing_outputs"] = True
            try:
                return super().run(None, names, *args, **kwargs)
            except ValueError as error:
                if tracking.started:
                    raise
                # Kedro refuses an unknown pipeline, node or tag with a plain ValueError.
                raise ParameterError(str(error).strip()) from error
