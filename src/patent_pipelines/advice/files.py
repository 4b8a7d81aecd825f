"""Classify a user's file into another, without harm to anything that is there."""

from collections.abc import Sequence
from pathlib import Path

from patent_pipelines.advice.layout import Classified
from patent_pipelines.advice.writers import writer_for
from patent_pipelines.errors import StorageError
from patent_pipelines.sources.tables.corrections import holds_corrections
from patent_pipelines.storage import replacing


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    """Before any work is done."""
    writer_for(output.name)
    if not output.parent.is_dir():
        raise StorageError(f"The folder {output.parent} does not exist.")
    if output.exists() and any(map(output.samefile, inputs)):
        raise StorageError(
            f"{output} is an input, which is never overwritten. Choose another name."
        )
    if output.is_file() and holds_corrections(output):
        raise StorageError(
            f"{output} holds reviewed codes, which would be lost. Choose another name."
        )


def write_output(result: Classified, output: Path) -> None:
    with replacing(output) as draft, draft.open("wb") as stream:
        writer_for(output.name)(result, stream)
