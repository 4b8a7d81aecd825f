"""The text of a piece of markup that has no root."""

from patent_pipelines.sources.xml.engine import new_parser, parse
from patent_pipelines.sources.xml.markup import Markup

_FRAGMENT = Markup(records="fragment", prose="fragment")


def fragment_text(fragment: str) -> str:
    """A line for each paragraph or claim. Broken markup is a `ValueError`."""
    flattened = next(_FRAGMENT.cut(f"<fragment>{fragment}</fragment>".encode()))
    return parse(flattened, new_parser()).text or ""
