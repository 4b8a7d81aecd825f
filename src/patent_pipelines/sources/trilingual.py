"""English-French pairs from a publication that is printed in both languages."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from patent_pipelines.scheme.symbols import canonical
from patent_pipelines.sources.reading import PAIR_SCHEMA


def pairs_of(rows: Sequence[dict[str, Any]]) -> pa.Table:
    """Its titles and, if both languages have as many, its claims. `rows` has a row per language."""
    by_language = {row.get("lang"): row for row in rows}
    english, french = by_language.get("en", {}), by_language.get("fr", {})
    texts = [("title", english.get("title"), french.get("title"))]
    claims = english.get("claim_list", ()), french.get("claim_list", ())
    if len(claims[0]) == len(claims[1]):
        texts += [("claims", *pair) for pair in zip(*claims, strict=True)]
    symbols = filter(None, (canonical(code, "ipc") for code in english.get("ipc") or ()))
    section = next((symbol[0] for symbol in symbols), None)
    pairs = [
        {"en": en, "fr": fr, "text_type": kind, "ipc_section": section, "patent_id": english["id"]}
        for kind, en, fr in texts
        if en and fr
    ]
    return pa.Table.from_pylist(pairs, PAIR_SCHEMA)
