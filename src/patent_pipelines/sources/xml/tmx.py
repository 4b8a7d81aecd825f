"""Translation memories, as EuroPat publishes its pairs."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import pyarrow as pa
from lxml import etree

from patent_pipelines.corpus.identifiers import canonical_id
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.parallel_text import text_type
from patent_pipelines.sources.reading import PAIR_SCHEMA, PAIRS, Format, Reading
from patent_pipelines.sources.xml.engine import read_records, root_name
from patent_pipelines.sources.xml.markup import Markup

_MARKUP = Markup(records="tu", prose="seg prop", dropped="bpt ept ph it", wrapped=True)


def _pair(kind: str | None, unit: etree._Element) -> dict[str, str | None]:
    """The French text's properties count first, since French patents are what is tested."""
    sides = {side.get("xml-lang", side.get("lang", ""))[:2].lower(): side for side in unit}
    texts = {lang: sides[lang].findtext("seg") for lang in ("en", "fr") if lang in sides}
    owners = [unit, *(sides[lang] for lang in texts)]
    facts = {p.get("type"): p.text or "" for owner in owners for p in owner.findall("prop")[::-1]}
    return texts | {
        "text_type": text_type(facts.get("type", "")) or kind,
        "ipc_section": facts.get("ipc", "")[:1] or None,
        "patent_id": canonical_id(facts.get("source-document", "")) or None,
    }


def _gather(units: list[dict[str, str | None]]) -> Reading:
    pairs = [unit for unit in units if unit.get("en") and unit.get("fr")]
    return Reading(
        side={PAIRS: pa.Table.from_pylist(pairs, PAIR_SCHEMA)},
        skipped=+Counter({"sentence without a translation": len(units) - len(pairs)}),
    )


def _read(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    return read_records(member, _MARKUP, partial(_pair, text_type(member.name)), _gather)


FORMAT = Format("TMX", lambda member: root_name(member) == "tmx", _read)
