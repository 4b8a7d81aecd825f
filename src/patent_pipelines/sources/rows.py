"""Documents to classify, beside the user's own rows and columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.schema import TEXT_FIELDS
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import spans
from patent_pipelines.sources import tables
from patent_pipelines.sources.files import GivenFiles, PatentFiles
from patent_pipelines.sources.formats import format_of
from patent_pipelines.sources.ingest import ingest
from patent_pipelines.sources.members import DAMAGE, members
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.tables.hupd import is_hupd
from patent_pipelines.sources.tables.loader import sheets
from patent_pipelines.sources.tables.mapping import Mapping, without_covers
from patent_pipelines.sources.tables.mixed import MIXED, mixed, values_of
from patent_pipelines.sources.tables.names import Names
from patent_pipelines.sources.tables.sheet import Batch, Cells, as_text, is_blank, table_of

_PUBLICATIONS_AT_ONCE = 4096


@dataclass(frozen=True)
class Rows:
    """`cells` are the user's own, and `documents` the same rows in the corpus's columns.

    `damaged` marks the rows that do not fit the header.
    """

    cells: pa.Table
    documents: pa.Table
    damaged: np.ndarray


def read_rows(
    paths: Sequence[Path], columns: Sequence[str], lang: str, options: IngestOptions
) -> Iterator[Rows]:
    """One table gives all its rows. Anything else gives a row for each publication.

    Only the corpus's `columns` are read. Of a publication's languages, `lang` is preferred.
    """
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        try:
            if len(paths) == 1 and _is_one_table(paths[0], scratch):
                parts = (p for p in _table_rows(paths[0], columns, options, scratch) if p.cells)
                if not (first := next(parts, None)):
                    raise InputError("The table has no rows below its header.")
                yield from chain([first], parts)
                return
        except (InputError, pa.ArrowException, *DAMAGE) as error:
            raise InputError(f"Cannot read {paths[0]}. {error}") from error
        corpus = read_corpus(paths, options, scratch)
        rows = one_per_publication(corpus, lang)
        for span in spans(len(rows), _PUBLICATIONS_AT_ONCE):
            documents = corpus.take(None, rows[span])
            yield Rows(documents.select(["id", "title"]), documents, np.zeros(len(documents), bool))


def read_corpus(paths: Sequence[Path], options: IngestOptions, scratch: Path) -> Corpus:
    """Unless they select the documents, dates play no part, and either order will do."""
    if not (options.date_order or options.first_date or options.last_date):
        options = options.model_copy(update={"date_order": "dmy"})
    (folder := scratch / "corpus").mkdir()
    ingest(
        PatentFiles(list(paths), [], []), GivenFiles("schemes", []), options, NO_CACHE, None, folder
    )
    return Corpus.load(folder)


def one_per_publication(corpus: Corpus, lang: str) -> np.ndarray:
    """The row that has more than a title, then is in `lang`, English or French, then is fullest."""
    rows = corpus.table(["id", "lang"]).to_pandas()
    counts = corpus.map(lambda t: sum(c.is_valid().to_numpy() for c in t.columns), TEXT_FIELDS)
    rows["fields"] = np.concatenate(list(counts))
    rows = rows.assign(own=rows.lang == lang, known=rows.lang.isin(["en", "fr"]))
    rows["full"] = rows.known & (rows.fields > 1)
    ranked = rows.sort_values(["full", "own", "known", "fields"], ascending=False, kind="stable")
    return np.sort(ranked.drop_duplicates("id").index)


def _is_one_table(path: Path, scratch: Path) -> bool:
    found = members(path, scratch)
    first = next(found, None)
    is_table = first and format_of(first) is tables.FORMAT and not is_hupd(first)
    return bool(is_table) and next(found, None) is None


def _table_rows(
    path: Path, columns: Sequence[str], options: IngestOptions, scratch: Path
) -> Iterator[Rows]:
    names = Names(options.columns)
    for member in members(path, scratch):
        found = [Mapping(sheet, options, columns) for sheet in sheets(member, names.score)]
        worded = without_covers([each for each in found if each.has(*TEXT_FIELDS)], names)
        if not worded:
            header = ", ".join(name[:30] for each in found[:1] for name in each.sheet.header[:20])
            raise InputError(
                f"No column is known to hold text that the model reads. Its columns are: {header}. "
                "Head one 'Abstract' or 'Title', or name it: --column abstract=NAME for classify, "
                "ingest.columns.abstract=NAME for a pipeline."
            )
        for mapping in worded:
            for column in set(names.given) - set(names.mapped(mapping.sheet.header)):
                raise InputError(f"It has no column named '{names.given[column]}'.")
            for batch in mapping.sheet.batches():
                rows = _with_strays(batch, mapping.apply(batch).documents)
                if len(worded) > 1:
                    named = pa.repeat(mapping.sheet.name, len(rows.cells))
                    rows = Rows(
                        rows.cells.add_column(0, "sheet", named), rows.documents, rows.damaged
                    )
                yield rows


def _with_strays(batch: Batch, documents: pa.Table) -> Rows:
    """Rows that are empty or do not fit go back into their places, without a document."""
    count, width, own = len(documents), batch.cells.num_columns, batch.cells
    for place, column in enumerate(zip(*batch.typed, strict=True)):
        if own[place].type == pa.large_string() and set(map(type, column)) - {str, type(None)}:
            own = own.set_column(place, own.column_names[place], mixed(column))
    strays: dict[int, Cells] = {number: [] for number, _ in batch.broken} | batch.strays
    if not strays:
        return Rows(own, documents, np.zeros(count, bool))
    fitted = [[*cells, *[None] * width][:width] for cells in strays.values()]
    for row, cells in zip(fitted, strays.values(), strict=True):
        if len(cells) > width:
            row[-1] = " | ".join(as_text(cell) or "" for cell in cells[width - 1 :])
    order = np.argsort([*batch.numbers, *strays], kind="stable")
    damaged = np.array(
        [*[False] * count, *(not (row and is_blank(row)) for row in strays.values())]
    )
    cells = stacked([own, table_of(own.column_names, fitted)]).take(order)
    return Rows(cells, documents.take(pa.array(order, mask=order >= count)), damaged[order])


def stacked(parts: Sequence[pa.Table]) -> pa.Table:
    """One table with every column of `parts`. One whose types differ becomes `MIXED`."""
    places = [_numbered(part.column_names) for part in parts]
    columns = {}
    for name in dict.fromkeys(name for own in places for name in own):
        found = [
            part.column(own[name]) if name in own else pa.chunked_array([pa.nulls(len(part))])
            for part, own in zip(parts, places, strict=True)
        ]
        kinds = {column.type for column in found if column.null_count < len(column)} or {
            found[0].type
        }
        if len(kinds) > 1:
            found = [pa.chunked_array([mixed(values_of(column))]) for column in found]
        kind = kinds.pop() if len(kinds) == 1 else MIXED
        chunks = [
            c if c.type == kind else pa.nulls(len(c), kind)
            for column in found
            for c in column.chunks
        ]
        columns[name] = pa.chunked_array(chunks, kind)
    return pa.Table.from_arrays(list(columns.values()), [name for name, _ in columns])


def _numbered(names: Sequence[str]) -> dict[tuple[str, int], int]:
    return {(name, names[:place].count(name)): place for place, name in enumerate(names)}
