"""Read every input file into one corpus."""

import logging
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.corpus import CITED_CODES, REJECTS, write_shards
from patent_pipelines.corpus.schema import SCHEMA, SYNTHETIC
from patent_pipelines.errors import InputError
from patent_pipelines.sources import table, uspto_ice, xml
from patent_pipelines.sources.demo import write_demo
from patent_pipelines.sources.files import PatentFiles
from patent_pipelines.sources.reading import Reading
from patent_pipelines.sources.repeats import Repeats
from patent_pipelines.storage import SUMMARY, scratch_in, write_json

logger = logging.getLogger(__name__)

FORMATS: list[tuple[Callable[[bytes], bool], Callable[[Path], Iterator[Reading]]]] = [
    (table.is_parquet, table.read_parquet),
    (xml.is_xml, partial(xml.read_xml, uspto_ice.READERS)),
    (xml.is_zip, partial(xml.read_zipped_xml, uspto_ice.READERS)),
]
_SUPPORTED = "The formats read are parquet tables and USPTO XML from 2005 on, zipped or not."
_REJECTS = pa.schema(dict.fromkeys(["file", "position", "reason"], pa.string()))


def ingest(files: PatentFiles, folder: Path) -> None:
    """Write the corpus of `files` into `folder`."""
    tally = _Tally()
    with scratch_in(folder) as scratch:
        demo = {} if files.source else {"origin": SYNTHETIC}
        source = files.source or write_demo(scratch)
        inputs = [(path, demo) for path in reversed(source)]
        inputs += [(path, {"split": "extra"}) for path in reversed(files.extra)]
        # The first copy of a document is kept, so later names (re-issued weeks) are read first.
        batches = (batch for path, marks in inputs for batch in tally.new(path, marks))
        shards = write_shards(batches, folder)
    if not shards:
        skipped = ", ".join(f"{count} × {kind}" for kind, count in tally.skipped.items())
        names = source[0].name if len(source) == 1 else f"The source's {len(source)} files"
        raise InputError(f"{names}: no patents found{f', only {skipped}' * bool(skipped)}.")

    cited = [SCHEMA.empty_table(), *(b for path in files.cited_codes for b in tally.read(path))]
    cited_codes = pa.concat_tables(cited).select(["id", "cpc", "ipc"])
    pq.write_table(cited_codes, folder / CITED_CODES)
    pq.write_table(pa.Table.from_pylist(tally.rejects, _REJECTS), folder / REJECTS)
    summary = {
        "documents": len(tally.keys),
        "synthetic": any(origin == SYNTHETIC for _, _, origin in tally.keys),
        "fingerprint": files.fingerprint,
        "files": [path.name for path, _ in reversed(inputs)],
        "languages": dict(Counter(lang or "none" for _, lang, _ in tally.keys).most_common()),
        "filled": {name: tally.filled[name] for name in SCHEMA.names},
        "cited_codes": len(cited_codes),
        "skipped": dict(tally.skipped),
        "rejected": len(tally.rejects),
        "invalid_codes": tally.invalid.total(),
        "shards": shards,
    }
    write_json(folder / SUMMARY, summary)
    tally.log()


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(4096)


class _Tally:
    """Counts what passes on its way into the corpus."""

    def __init__(self) -> None:
        self.repeats = Repeats()
        self.keys = self.repeats.seen.keys()
        self.unused: set[str] = set()
        self.filled: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.invalid: Counter[str] = Counter()
        self.rejects: list[dict[str, str]] = []

    def read(self, path: Path) -> Iterator[pa.Table]:
        """One bad document costs only itself, but a file with nothing readable stops the run."""
        head = _head(path)
        understood, rejects = 0, []
        try:
            reader = next((read for recognises, read in FORMATS if recognises(head)), None)
            if reader is None:
                raise InputError(f"Its format is unknown. {_SUPPORTED}" if head else "It is empty.")
            for reading in reader(path):
                understood += len(reading.documents) + reading.skipped.total()
                self.skipped += reading.skipped
                self.invalid += reading.invalid
                self.unused.update(reading.unused)
                rejects += reading.rejects
                yield reading.documents
            if not understood:
                cause = f" At {': '.join(rejects[0])}. {_SUPPORTED}" if rejects else ""
                raise InputError(f"It holds no readable document.{cause}")
        except (
            InputError,
            OSError,
            EOFError,
            pa.ArrowException,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise InputError(f"Cannot read {path}. {error}") from error
        self.rejects += [{"file": path.name, "position": at, "reason": why} for at, why in rejects]

    def new(self, path: Path, marks: dict[str, str]) -> Iterator[pa.Table]:
        """The rows of `path` not met before, with the constant columns `marks`."""
        is_table = table.is_parquet(_head(path))
        for documents in self.read(path):
            columns = {"origin": pc.fill_null(documents["origin"], "table")}
            columns |= {name: pa.repeat(value, len(documents)) for name, value in marks.items()}
            marked = pa.table({n: columns.get(n, documents[n]) for n in SCHEMA.names}, SCHEMA)
            fresh = self.repeats.drop(marked, path, is_table)
            self.skipped += Counter({"repeated id": len(documents) - len(fresh)})
            self.filled.update({name: len(fresh) - fresh[name].null_count for name in SCHEMA.names})
            yield fresh

    def log(self) -> None:
        logger.info("Read %s documents.", f"{len(self.keys):,}")
        if self.unused:
            logger.warning("These columns are not used: %s.", ", ".join(sorted(self.unused)))
        for kind, count in self.skipped.items():
            logger.info("Skipped %s × %s.", f"{count:,}", kind)
        if self.rejects:
            first = ", ".join(self.rejects[0].values())
            logger.warning(
                "Rejected %d documents, listed in %s. First: %s", len(self.rejects), REJECTS, first
            )
        if self.invalid:
            examples = ", ".join(repr(code) for code, _ in self.invalid.most_common(3))
            logger.warning(
                "Left out %d codes that are no symbols, such as %s.", self.invalid.total(), examples
            )
