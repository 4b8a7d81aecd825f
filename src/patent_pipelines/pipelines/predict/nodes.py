import logging

import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.advice.editions import SchemeFiles
from patent_pipelines.classifier import Classifier
from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.progress import Progress
from patent_pipelines.query import Query
from patent_pipelines.sources.files import GivenFiles
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.rows import read_rows

logger = logging.getLogger(__name__)


def predict(
    classifier: Classifier,
    files: GivenFiles,
    schemes: GivenFiles,
    query: Query,
    options: IngestOptions,
) -> pa.Table:
    if not files.paths:
        raise ParameterError("Give input=FILE, the documents to classify.")
    if schemes.paths:
        classifier = SchemeFiles.read(schemes.paths).revise(classifier)
    parts, count, unread = [], 0, 0
    progress = Progress("Classifying", None, "rows", 0)
    for rows in read_rows(files.paths, classifier.featuriser.columns, classifier.language, options):
        numbers = pa.array(
            [f"row {count + n + 1}" for n in range(len(rows.cells))], pa.large_string()
        )
        ids, usable = (
            pc.coalesce(rows.documents["id"], numbers),
            classifier.can_read(rows.documents),
        )
        suggestions = classifier.suggest(rows.documents, query, usable)
        parts.append(classifier.named(suggestions, pa.table({"id": ids})))
        count, unread = count + len(usable), unread + int((~usable).sum())
        progress.advance(len(usable))
    if unread == count:
        raise InputError(f"No document has a {' or '.join(classifier.fields)}.")
    if unread:
        logger.warning("%d of %d rows have no usable text, and are not classified.", unread, count)
    return pa.concat_tables(parts)
