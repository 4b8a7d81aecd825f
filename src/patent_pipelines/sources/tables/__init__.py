"""Tables of any kind: one loader, and column maps over it.

`loader.sheets` gives the user's own rows and columns, and `mapping.Mapping` turns each batch of
them into corpus columns, row for row.
"""

from patent_pipelines.sources.tables.loader import partition_of
from patent_pipelines.sources.tables.reader import FORMAT

__all__ = ["FORMAT", "partition_of"]
