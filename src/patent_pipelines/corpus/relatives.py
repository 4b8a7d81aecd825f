"""Find the documents that must stay on one side of a split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from xxhash import xxh3_64_hexdigest

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.corpus.schema import TEXT_FIELDS, has_text

TELLING_ABSTRACT = 100
"""Shorter abstracts, such as "No abstract available", do not make two documents the same."""
# What databases put where the family is unknown.
_NO_FAMILY = ["0", "-1", "-", "n/a", "na", "nan", "none", "null", "unknown"]
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def survey(corpus: Corpus, fields: Sequence[str]) -> pd.DataFrame:
    """For each row: `id, date, split`, its publication `key`, its `kin` and whether it `has_text`.

    Rows share a `kin` when a chain of equal publications, families or texts joins them.
    """
    table = corpus.table(["id", "date", "split", "family"])
    frame = table.to_pandas(date_as_object=False)
    frame["key"] = publication_keys(table["id"]).to_pandas()
    texts = pd.concat(
        corpus.map(lambda batch: _texts(batch, fields), TEXT_FIELDS), ignore_index=True
    )
    family = frame.pop("family")
    family = family.mask(family.str.lower().isin(_NO_FAMILY))
    return frame.assign(has_text=texts.has_text, kin=_chains([frame.key, family, texts.digest]))


def _texts(batch: pa.Table, fields: Sequence[str]) -> pd.DataFrame:
    starts = [pc.utf8_slice_codeunits(batch[field], 0, 3000).fill_null("") for field in TEXT_FIELDS]
    abstract = starts[TEXT_FIELDS.index("abstract")]
    telling = pc.greater_equal(pc.utf8_length(abstract), TELLING_ABSTRACT)
    everything = pc.binary_join_element_wise(*starts, pa.scalar("", pa.large_string()))
    texts = pc.utf8_lower(pc.if_else(telling, abstract, everything)).cast(pa.large_binary())
    letters = (text.translate(None, _PUNCTUATION) for text in texts.to_pylist())
    digests = [xxh3_64_hexdigest(text) if text else None for text in letters]
    return pd.DataFrame({"digest": digests, "has_text": has_text(batch, fields)})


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
