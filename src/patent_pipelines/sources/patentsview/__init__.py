"""PatentsView's tables: `FORMAT` reads each one, and `join` makes patents of them."""

from patent_pipelines.sources.patentsview.joining import join
from patent_pipelines.sources.patentsview.tables import FORMAT, PREFIX

__all__ = ["FORMAT", "PREFIX", "join"]
