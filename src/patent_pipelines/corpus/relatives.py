"""Find the documents that must stay on one side of a split."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from xxhash import xxh3_64_hexdigest

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.identifiers import publication_keys

TELLING_ABSTRACT = 100
"""Shorter abstracts, such as "No abstract available", do not make two documents the same."""
# What databases put where the family is unknown.
_NO_FAMILY = ["0", "-1", "-", "n/a", "na", "nan", "none", "null", "unknown"]
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_NOT_LETTERS = re.compile(r"[\W_]+")


def survey(corpus: Corpus, fields: Sequence[str]) -> pd.DataFrame:
    """For each row: `id, lang, date, split`, publication `key`, `kin` and `size` of `fields`.

    Rows share a `kin` when a chain of equal publications, families or texts joins them.
    """
    table = corpus.table(["id", "lang", "date", "split", "family"])
    frame = table.to_pandas(date_as_object=False)
    frame["key"] = publication_keys(table["id"]).to_pandas()
    marking = partial(text_marks, fields=fields)
    marks = corpus.map(marking, telling(fields), title="Looking for repeated texts")
    texts = pd.concat(marks, ignore_index=True)
    family = known_families(frame.pop("family"))
    kin = _chains([frame.key, family, texts.abstract, texts.fields])
    return frame.assign(size=texts["size"], kin=kin)


def known_families(families: pd.Series) -> pd.Series:
    return families.mask(families.str.lower().isin(_NO_FAMILY))


def telling(fields: Sequence[str]) -> list[str]:
    """The columns that `text_marks` reads."""
    return list(dict.fromkeys(["abstract", *fields]))


def text_marks(batch: pa.Table, fields: Sequence[str]) -> pd.DataFrame:
    """Digests of a telling abstract and of the start of all that a model would read."""
    starts = [pc.utf8_slice_codeunits(batch[field], 0, 3000).to_pylist() for field in fields]
    abstracts = [
        text_digest(abstract) if abstract and len(abstract) >= TELLING_ABSTRACT else None
        for abstract in batch["abstract"].to_pylist()
    ]
    # Where the abstract is among the fields, equal fields imply an equal abstract.
    read = [
        None if abstract and "abstract" in fields else text_digest("".join(filter(None, texts)))
        for abstract, *texts in zip(abstracts, *starts, strict=True)
    ]
    size = sum(pc.binary_length(batch[field]).fill_null(0).to_numpy() for field in fields)
    return pd.DataFrame({"abstract": abstracts, "fields": read, "size": size})


def text_digest(text: str) -> str | None:
    """Of the letters and digits alone, without case or accents."""
    if not text.isascii():
        text = _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text))
    letters = text.casefold().encode().translate(None, _PUNCTUATION)
    return xxh3_64_hexdigest(letters) if letters else None


def _chains(columns: list[pd.Series]) -> np.ndarray:
    rows, firsts = [], []
    for column in columns:
        values = pd.factorize(column)[0]
        known = np.flatnonzero(values >= 0)
        rows.append(known)
        firsts.append(known[np.unique(values[known], return_index=True)[1]][values[known]])
    links = np.concatenate(rows), np.concatenate(firsts)
    graph = coo_array((np.ones(len(links[0])), links), shape=(len(columns[0]),) * 2)
    return connected_components(graph, directed=False)[1]
