"""Read every input file into one corpus."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.cache import NO_CACHE, Cache
from patent_pipelines.corpus.corpus import CITED_CODES, REJECTS
from patent_pipelines.corpus.schema import SCHEMA, SYNTHETIC
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.symbols import System
from patent_pipelines.sources.assembly import Assembly
from patent_pipelines.sources.demo import write_demo
from patent_pipelines.sources.facts import Facts
from patent_pipelines.sources.files import GivenFiles, PatentFiles
from patent_pipelines.sources.merging import OFFICES, SHARED, Merge
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.parsed import Parsed, read_all, side_files
from patent_pipelines.sources.reading import FACTS, LIFETIMES, PAIRS, SCHEMES
from patent_pipelines.sources.rejects import checked_rejects
from patent_pipelines.sources.slashes import Slashes
from patent_pipelines.storage import SUMMARY, link, scratch_in, write_json

logger = logging.getLogger(__name__)

_DEMO, _OUTSIDE = {"origin": SYNTHETIC}, "outside the dates"


def ingest(
    files: PatentFiles,
    schemes: GivenFiles,
    options: IngestOptions,
    cache: Cache,
    office: str | None,
    folder: Path,
) -> None:
    """Write the corpus of `files` into `folder`: only one of `OFFICES`' data, if it is named."""
    with scratch_in(folder) as scratch:
        read = partial(read_all, options=options, cache=cache, scratch=scratch)
        source = read(files.source) if files.source else read(write_demo(scratch), cache=NO_CACHE)
        extra, beside, given = read(files.extra), read(files.cited_codes), read(schemes.paths)
        parsed = [*beside, *extra, *source]
        rejects = checked_rejects([*parsed, *given], options.reject_share)
        if given and not side_files(given, SCHEMES) + side_files(given, LIFETIMES):
            raise InputError(f"No scheme was found in {_named(schemes.paths)}.")
        sides = {
            PAIRS: side_files(parsed, PAIRS),
            SCHEMES: side_files(given, SCHEMES) or side_files(parsed, SCHEMES),
            LIFETIMES: side_files([*parsed, *given], LIFETIMES),
        }
        skipped = _total(parsed, "skipped") + Counter({"replaced weekly file": files.replaced})
        if not any(each.shards for each in source):
            raise InputError(_no_patents(files.source, source, skipped))
        if files.extra and not any(each.shards for each in extra):
            raise InputError(_no_patents(files.extra, extra, skipped))

        merge = Merge.plan(source, extra)
        index, left_out = merge.index, _left_out(merge.index, options, office)
        kept = index.kept.to_numpy() & ~np.any(list(left_out.values()), axis=0)
        skipped += Counter({why: int((index.kept & rows).sum()) for why, rows in left_out.items()})
        if not (kept & ~index.extra).any():
            raise InputError(_no_patents(files.source, source, skipped))
        fact_files = side_files(parsed, FACTS)
        if (outside := left_out[_OUTSIDE]).any():  # They can still be cited.
            pq.write_table(merge.rows.table(["id", *SHARED]).filter(outside), scratch / FACTS)
            fact_files.insert(0, scratch / FACTS)
        facts = Facts.gather(fact_files, _mentioned(merge))
        slashes = Slashes(partial(_real_symbols, merge, sides[SCHEMES] + sides[LIFETIMES]))
        assembly = Assembly(merge, kept, facts, slashes, {} if files.source else _DEMO)
        shards = assembly.write(folder)
        for kind, paths in sides.items():
            for number, path in enumerate(paths):
                link(path, folder / f"_{kind}-{number:05}.parquet")

    documents = index[kept]
    pq.write_table(cited := slashes.restored(facts.outside(documents.key)), folder / CITED_CODES)
    pq.write_table(rejects, folder / REJECTS)
    invalid = _total(parsed, "invalid")
    summary = {
        "documents": len(documents),
        "synthetic": not files.source or bool(documents.origin.eq(SYNTHETIC).any()),
        "fingerprint": files.fingerprint,
        "files": list(
            dict.fromkeys(Path(p).name for e in source + extra for p in e.summary["paths"])
        ),
        "languages": documents.lang.fillna("none").value_counts().to_dict(),
        "filled": {name: assembly.filled[name] for name in SCHEMA.names},
        "cited_codes": len(cited),
        "schemes_given": bool(side_files(given, SCHEMES)),
        "merged": int((~index.kept).sum()),
        "skipped": dict(skipped),
        "rejected": len(rejects),
        "invalid_codes": invalid.total(),
        "invalid_examples": dict(invalid.most_common(10)),
        "unsettled_codes": len(slashes.unsettled),
        "unused_columns": sorted({name for each in parsed for name in each.summary["unused"]}),
        "shards": shards,
    }
    write_json(folder / SUMMARY, summary)
    _log(summary, rejects)


def _total(parsed: Sequence[Parsed], name: str) -> Counter[str]:
    return sum((Counter(each.summary[name]) for each in parsed), Counter())


def _left_out(
    index: pd.DataFrame, options: IngestOptions, office: str | None
) -> dict[str, np.ndarray]:
    """By reason. An undated document is within any dates."""
    dates = index.date.fillna(index.groupby("id").date.transform("max"))
    outside = (dates < pd.Timestamp(options.first_date)) | (dates > pd.Timestamp(options.last_date))
    foreign = ~index.origin.isin(OFFICES.get(office or "", index.origin))
    return {
        _OUTSIDE: outside.to_numpy(),
        f"not from {(office or '').upper()} data": (foreign & ~outside).to_numpy(),
    }


def _mentioned(merge: Merge) -> Iterator[pa.Array]:
    yield from merge.rows.table(["id"])["id"].chunks
    yield from merge.rows.map(lambda batch: pc.unique(pc.list_flatten(batch[0])), ["cites"])


def _real_symbols(merge: Merge, schemes: list[Path], system: System) -> set[str]:
    """Those of the schemes, and those that the corpus has in full."""
    symbols = set(pc.unique(pc.list_flatten(merge.rows.table([system])[system])).to_pylist())
    for table in map(pd.read_parquet, schemes):
        symbols.update(table.symbol[table.get("system", "ipc") == pd.Series(system, table.index)])
    return symbols


def _named(paths: Sequence[Path]) -> str:
    return paths[0].name + f" and {len(paths) - 1} more files" * (len(paths) > 1)


def _no_patents(paths: Sequence[Path], parsed: Sequence[Parsed], skipped: Counter[str]) -> str:
    names = {
        FACTS: "codes without text",
        PAIRS: "pairs",
        SCHEMES: "schemes",
        LIFETIMES: "lifetimes",
    }
    found = [f"{count:,} × {kind}" for kind, count in skipped.items()]
    found += [name for kind, name in names.items() if side_files(parsed, kind)]
    only = f", only {', '.join(found)}" if found else ""
    return f"No patents were found in {_named(paths)}{only}."


def _log(summary: dict[str, Any], rejects: pa.Table) -> None:
    logger.info("Read %s documents.", f"{summary['documents']:,}")
    if summary["merged"]:
        logger.info("Merged %s further copies into them.", f"{summary['merged']:,}")
    for kind, count in summary["skipped"].items():
        logger.info("Skipped %s × %s.", f"{count:,}", kind)
    if summary["unused_columns"]:
        logger.warning("These columns are not used: %s.", ", ".join(summary["unused_columns"]))
    if len(rejects):
        first = ", ".join(rejects[:1].to_pylist()[0].values())
        logger.warning("Rejected %d documents. The first: %s", len(rejects), first)
    if count := summary["invalid_codes"]:
        examples = ", ".join(map(repr, list(summary["invalid_examples"])[:3]))
        logger.warning("Left out %d codes that are no symbols, such as %s.", count, examples)
    if count := summary["unsettled_codes"]:
        logger.warning(
            "%d codes without a slash can be read in several ways, and are cut to their subclass. "
            "A scheme settles most: kedro run --pipeline download fetches both.",
            count,
        )
