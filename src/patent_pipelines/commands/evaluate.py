"""Compare saved models on a labelled file."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from patent_pipelines.advice.adviser import Request
from patent_pipelines.advice.terminal import comparison_lines
from patent_pipelines.commands.classify import loaded
from patent_pipelines.evaluation.comparison import compare
from patent_pipelines.options import validated
from patent_pipelines.sources.files import GivenFiles
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.rows import read_corpus


def evaluate(
    file: Path,
    models: Sequence[Path],
    precision: float,
    routing: Path | None,
    columns: dict[str, str],
    as_json: bool,
) -> None:
    validated(Request, {"precision": precision})
    classifiers = [loaded(model, None) for model in models]
    options = IngestOptions(columns=columns)
    with TemporaryDirectory() as scratch:
        corpus = read_corpus(GivenFiles.find(input=file).paths, options, Path(scratch))
        found = compare(corpus, classifiers, precision, GivenFiles.find(routing=routing).paths)
    lines = (
        [json.dumps(found, indent=2)]
        if as_json
        else comparison_lines(found, list(map(str, models)))
    )
    click.echo("\n".join(lines))
