"""What a corpus holds, and what its files lost on the way in."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.corpus import REJECTS, Corpus, filled
from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.corpus.relatives import survey
from patent_pipelines.corpus.schema import SCHEMA, TEXT_FIELDS
from patent_pipelines.scheme.lifetimes import retired
from patent_pipelines.scheme.symbols import LEVELS, SYSTEMS, System, path
from patent_pipelines.sources.reading import LIFETIMES, SCHEMES
from patent_pipelines.sources.schemes import side_rows

FIELDS = [name for name in SCHEMA.names if name not in ("id", "lang", "origin")]
BANDS = {"1": 1, "2-4": 2, "5-19": 5, "20-99": 20, "100+": 100}
MOST_LABELS, LISTED = 10, 10


def describe(corpus: Corpus) -> dict[str, Any]:
    """The content of the data report. Codes, years and citations count once per publication."""
    table = corpus.table(["id", "lang", "origin", "date", *SYSTEMS])
    rows = table.drop_columns(SYSTEMS).to_pandas(date_as_object=False)
    first = np.flatnonzero(~rows.id.duplicated())
    publications, origins = table.take(first), rows.origin[first].fillna("none").to_numpy()
    cells = pd.DataFrame(np.concatenate(list(corpus.map(filled, FIELDS))), columns=FIELDS)
    by_origin = cells.groupby(rows.origin.fillna("none"))
    kin = survey(corpus, TEXT_FIELDS).drop_duplicates("id").kin
    rejects = pq.ParquetFile(corpus.folder / REJECTS).read()
    years = rows.date[first].dt.year.value_counts().sort_index()
    return {
        "synthetic": corpus.summary["synthetic"],
        "corpus": corpus.summary,
        "publications": len(first),
        "sources": {
            origin: {"documents": int(size), **by_origin.mean().loc[origin].to_dict()}
            for origin, size in by_origin.size().sort_values(ascending=False).items()
        },
        "years": {str(int(year)): int(count) for year, count in years.items()},
        "relatives": int(kin.duplicated().sum()),
        "rejects": rejects[: 2 * LISTED].to_pylist(),
        "systems": {
            system: _codes(corpus, system, publications[system], origins)
            for system in SYSTEMS
            if publications[system].null_count < len(first)
        },
        "citations": _citations(corpus, first),
    }


def _codes(
    corpus: Corpus, system: System, codes: pa.ChunkedArray, origins: np.ndarray
) -> dict[str, Any]:
    codes = codes.combine_chunks()
    flat = pc.list_flatten(codes).dictionary_encode()
    symbols, owners = flat.dictionary.to_pylist(), pc.list_parent_indices(codes).to_numpy()
    cuts = pd.DataFrame(list(map(path, symbols))).reindex(columns=range(5))

    def labels(depth: int) -> pd.DataFrame:
        cut = cuts[depth].astype("category").take(flat.indices.to_numpy()).array
        return pd.DataFrame({"owner": owners, "label": cut}).dropna().drop_duplicates()

    schemes, lifetimes = (side_rows(corpus, kind) for kind in (SCHEMES, LIFETIMES))
    uses = pd.Series(np.bincount(flat.indices.to_numpy()), symbols)
    gone = uses[sorted(retired(symbols, schemes, lifetimes, system))]
    has_scheme = bool(schemes and pc.any(pc.equal(schemes["system"], system)).as_py())
    sections = labels(0)
    shares = pd.crosstab(
        origins[sections.owner], sections.label.astype(str).array, normalize="index"
    )
    return {
        "labelled": len(codes) - codes.null_count,
        "levels": {level: _labels(labels(depth)) for depth, level in enumerate(LEVELS, 2)},
        "sections": shares.to_dict("index"),
        "retired": {
            "checked": has_scheme or bool(lifetimes and system == "ipc"),
            "symbols": len(gone),
            "share": float(gone.sum() / uses.sum()),
            "commonest": gone.nlargest(LISTED).to_dict(),
        },
    }


def _labels(pairs: pd.DataFrame) -> dict[str, Any]:
    frequencies, sizes = pairs.label.value_counts(), pairs.owner.value_counts().to_numpy()
    frequencies = frequencies[frequencies > 0]
    bands = np.bincount(np.digitize(frequencies, list(BANDS.values())), minlength=len(BANDS) + 1)
    counts = np.bincount(sizes.clip(max=MOST_LABELS), minlength=MOST_LABELS + 1)
    return {
        "labels": len(frequencies),
        "per_patent": len(pairs) / max(len(sizes), 1),
        "patents_by_labels": counts[1:].tolist(),
        "labels_by_frequency": dict(zip(BANDS, bands[1:].tolist(), strict=True)),
        "commonest": frequencies.head(LISTED).to_dict(),
    }


def _citations(corpus: Corpus, rows: np.ndarray) -> dict[str, Any]:
    """By system: the citations, and the citing patents, that reach a patent of known codes."""
    known = {
        system: pd.Index(publication_keys(codes["id"]).unique().to_pandas(), dtype=object)
        for system in SYSTEMS
        if len(codes := corpus.known_codes(system, np.zeros(len(corpus), bool)))
    }

    def count(batch: pa.Table) -> pd.Series:
        cites = batch["cites"].combine_chunks()
        keys = publication_keys(pc.list_flatten(cites)).to_numpy(zero_copy_only=False)
        owners = pc.list_parent_indices(cites).to_numpy()
        counts = {"citations": len(keys), "citing": len(cites) - cites.null_count}
        for system, patents in known.items():
            found = patents.get_indexer(keys) >= 0
            counts |= {
                f"{system}_citations": found.sum(),
                f"{system}_citing": len(set(owners[found])),
            }
        return pd.Series(counts)

    for patents in known.values():
        patents.get_indexer(patents[:1])  # Its hash table is built before threads share it.
    return pd.DataFrame(corpus.map(count, ["cites"], rows)).sum().to_dict()
