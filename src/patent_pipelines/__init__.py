"""Assign CPC and IPC codes to patents."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from patent_pipelines.classifier import Classifier

__all__ = ["Classifier"]

# Unpublished applications are confidential. These libraries read the switches when imported.
os.environ.update(
    KEDRO_DISABLE_TELEMETRY="true", MLFLOW_DISABLE_TELEMETRY="true", HF_HUB_DISABLE_TELEMETRY="1"
)
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")


def __getattr__(name: str) -> Any:
    """Import the classifier on first use, so that the command line starts without numba."""
    if name == "Classifier":
        from patent_pipelines.classifier import Classifier

        return Classifier
    raise AttributeError(name)
