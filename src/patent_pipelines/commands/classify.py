"""Classify a file or a text."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from patent_pipelines.advice.adviser import NO_TEXT, Adviser, Request
from patent_pipelines.advice.records import records
from patent_pipelines.advice.terminal import answer_lines
from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.schema import TEXT_FIELDS, conform, language_detector
from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.options import validated
from patent_pipelines.parallel import run_jobs
from patent_pipelines.routing import Routing
from patent_pipelines.scheme.symbols import System
from patent_pipelines.sources.files import GivenFiles
from patent_pipelines.sources.options import IngestOptions

_NO_MODEL = (
    "Give --model FOLDER. If you have none, `patent-pipelines starter` trains one, and "
    "--schemes FOLDER suggests from the scheme's titles."
)


def classify(
    file: Path | None,
    text: str | None,
    model: Path | None,
    schemes: Path | None,
    system: System | None,
    routing: Path | None,
    output: Path | None,
    long: bool,
    columns: dict[str, str],
    **asked: Any,
) -> None:
    if (file is None) == (text is None) or (output and not file):
        raise ParameterError("Give either a FILE, with -o for its answers, or --text.")
    if not (model or schemes):
        raise ParameterError(_NO_MODEL)
    request, options = validated(Request, asked), IngestOptions(columns=columns)
    if file:
        from patent_pipelines.advice.files import check_output, write_output
        from patent_pipelines.advice.layout import Classified
        from patent_pipelines.sources.rows import read_rows

        paths = GivenFiles.find(input=file).paths
        output = output or file.resolve().with_name(f"{file.resolve().stem}_classified.xlsx")
        check_output(
            output,
            [
                *paths,
                *GivenFiles.find(routing=routing).paths,
                *GivenFiles.find(schemes=schemes).paths,
            ],
        )
    if model:
        # Each takes most of a second.
        loads: list[Callable[[], Any]] = [partial(loaded, model, schemes), language_detector]
        classifier, _ = run_jobs(lambda load: load(), loads)
        if system not in (None, classifier.scheme.system):
            raise ParameterError(f"{model} is a model of the {classifier.scheme.system.upper()}.")
    else:
        from patent_pipelines.advice.editions import SchemeFiles

        sample = (
            next(read_rows(paths, ["lang", *TEXT_FIELDS], "en", options)).documents
            if file
            else _as_document(text, "abstract")
        )
        spoken = Counter(sample["lang"].to_pylist())
        lang = "fr" if spoken["fr"] > spoken["en"] else "en"
        classifier = SchemeFiles.read(GivenFiles.find(schemes=schemes).paths).classifier(
            system, lang
        )
        click.echo("Without a model, the scores are uncalibrated and nothing is decided.", err=True)
    adviser = adviser_for(classifier, routing)
    if not output:
        return _answer(text, adviser, request)
    rows = read_rows(paths, classifier.featuriser.columns, classifier.language, options)
    result = Classified.of(rows, adviser, request, long)
    write_output(result, output)
    counts = ", ".join(f"{count:,} {status}" for status, count in result.statuses.items())
    return click.echo(f"Wrote {output}: {counts}.")


def loaded(model: Path, schemes: Path | None) -> Classifier:
    classifier = Classifier.load(model)
    if classifier.synthetic:
        click.echo(
            "This model learned from SYNTHETIC demo data: its answers mean nothing.", err=True
        )
    if not schemes:
        return classifier
    from patent_pipelines.advice.editions import SchemeFiles

    return SchemeFiles.read(GivenFiles.find(schemes=schemes).paths).revise(classifier)


def adviser_for(classifier: Classifier, routing: Path | None) -> Adviser:
    table = GivenFiles.find(routing=routing).paths
    return Adviser(
        classifier, Routing.read(table, classifier.scheme, classifier.level) if table else None
    )


def _as_document(text: str | None, field: str) -> pa.Table:
    return conform(pa.table({field: [(text or "").encode(errors="replace").decode()]}))


def _answer(text: str | None, adviser: Adviser, request: Request) -> None:
    advice = adviser.advise(_as_document(text, adviser.text_field), request)
    (record,) = records(advice, adviser, request)
    if record["status"] == NO_TEXT:
        raise InputError("The text has no word to go by.")
    click.echo("\n".join(answer_lines(record, adviser.provenance)))
