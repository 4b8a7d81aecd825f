"""What a symbol's title says that it covers."""

import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.scheme.scheme import Scheme

INHERITED = 0.8
"""A title is often a fragment. Its parent's counts this much, its grandparent's the square."""
_SYMBOL = r"\b[A-HY]\d\d"
# A bracket that holds a symbol names what belongs elsewhere. It may hold another bracket.
_REFERENCE = rf"\((?:[^()]|\([^()]*\))*{_SYMBOL}(?:[^()]|\([^()]*\))*\)"
_CLEANING = [(rf"{_SYMBOL}[A-Z]?[\d/ ]*|[(){{}}]", " "), (r"\s+", " "), (r" ([;,])", r"\1")]


def without_references(titles: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(titles, _REFERENCE, " ")


def subjects(scheme: Scheme) -> pa.ChunkedArray:
    """Each label's own title in lower case, without cross-references. Empty if it has none."""
    titles = without_references(scheme.labels["title"].fill_null(""))
    for pattern, replacement in _CLEANING:
        titles = pc.replace_substring_regex(titles, pattern, replacement)
    return pc.utf8_lower(pc.utf8_trim(titles, " ;,"))
