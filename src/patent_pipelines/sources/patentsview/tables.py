"""Know a PatentsView table by its header, and keep the columns that the join needs."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow import csv

from patent_pipelines.sources.lines import blocks
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Format, Reading

PREFIX = "patentsview."
"""A table's kind of side table is this and its name."""

# The columns after `patent_id`: those that a table must have, then those kept if it has them.
_TABLES = {
    "g_patent": (
        "patent_type patent_date patent_title wipo_kind",
        "num_claims withdrawn patent_abstract application_id",
    ),
    "g_patent_abstract": ("patent_abstract", ""),
    "g_claims": ("claim_sequence claim_text", ""),
    "g_brf_sum_text": ("summary_text", ""),
    "g_detail_desc_text": ("description_text", ""),
    "g_cpc_at_issue": ("cpc_sequence cpc_group cpc_version_indicator", ""),
    "g_cpc_current": ("cpc_sequence cpc_group", ""),
    "g_ipc_at_issue": ("ipc_sequence section ipc_class subclass main_group subgroup", ""),
    "g_us_patent_citation": ("citation_sequence citation_patent_id", "wipo_kind"),
    "g_us_application_citation": ("citation_sequence citation_document_number", "wipo_kind"),
    "g_foreign_citation": ("citation_sequence citation_application_id citation_country", ""),
    "g_inventor_disambiguated": ("inventor_sequence", ""),
    "g_application": ("application_id patent_application_type", ""),
}
COLUMNS = {name: ["patent_id", *" ".join(both).split()] for name, both in _TABLES.items()}
# The pg_ tables of published applications are the same under other names.
_PREGRANT = {
    "pgpub_id": "patent_id",
    "published_date": "patent_date",
    "application_title": "patent_title",
    "application_abstract": "patent_abstract",
}
_NOT_NEEDED = re.compile(
    r"(assignee|applicant|attorney|examiner|uspc|wipo_field|other_reference|draw_desc"
    r"|priority_claim|related_doc)_sequence|cpc_subclass_title|disambig_city|raw_city|num_figures"
    r"|latin_name|gi_statement|pct_doc_number|rel_app_text|term_grant|current_pgpub_id_flag"
)
# Text or labels beside a table's own columns mark a user's join, which is the table reader's.
_CONTENT = re.compile(
    r"(patent_)?(title|abstract)|claims|description|text|labels?|codes?|cpc_group|[ci]pc(_?code)?s?"
)

_CELL = rb'(?:"[^"]*+(?:""[^"]*+)*+"|(?!"))[^\t\n]*+'
_ROWS = re.compile(rb"(?:%b(?:\t%b)*+\n)*+" % (_CELL, _CELL))
# Quotation marks are doubled within a cell, so a quoted number on a new line always opens a row.
_ROW_START = re.compile(rb'\n(?="[A-Z]{0,2}\d+"\t)')


def _header(member: Member) -> list[str]:
    line = member.head.partition(b"\n")[0].decode("utf-8-sig", "replace")
    names = [name.strip('"\r ') for name in line.split("\t")]
    return names if "patent_id" in names else [_PREGRANT.get(name, name) for name in names]


def _table(header: list[str]) -> str | None:
    for name, (required, _) in _TABLES.items():
        others = set(header) - set(COLUMNS[name])
        if {"patent_id", *required.split()} <= set(header):
            return None if any(map(_CONTENT.fullmatch, others)) else name
    return None


def _recognises(member: Member) -> bool:
    header = _header(member)
    unneeded = any(map(_NOT_NEEDED.fullmatch, header)) and not any(
        name != "cpc_group" and _CONTENT.fullmatch(name) for name in header
    )
    return unneeded or _table(header) is not None


def _after_last_row(data: bytes) -> int:
    near_end = _ROW_START.search(data, max(len(data) - (1 << 16), 0))
    rows = _ROWS.match(data, near_end.end() if near_end else 0)
    assert rows  # It matches nothing at worst.
    return rows.end()


def _read(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    header = _header(member)
    if (name := _table(header)) is None:
        yield Reading(skipped=Counter({"PatentsView table that is not needed": 1}))
        return
    member.stream.readline()
    done = 1
    for block in blocks(member.stream, _after_last_row):
        end = _after_last_row(block)
        table, ragged = _parse(block[:end], header, COLUMNS[name])
        rejects = [
            (f"row {done + row.number}", f"{row.actual_columns} cells, not {len(header)}")
            for row in ragged
        ]
        done += len(table) + len(ragged)
        if end < len(block):
            rejects.append((f"row {done + 1}", "the file ends within a quoted cell"))
        yield Reading(side={PREFIX + name: table}, rejects=rejects)


def _parse(rows: bytes, header: list[str], kept: list[str]) -> tuple[pa.Table, list[Any]]:
    ragged = []

    def skip(row: Any) -> str:
        ragged.append(row)
        return "skip"

    rows = rows.decode(errors="replace").encode() + b"\n"
    table = csv.read_csv(
        pa.BufferReader(rows),
        csv.ReadOptions(column_names=header, block_size=len(rows) + 1, use_threads=False),
        csv.ParseOptions(delimiter="\t", newlines_in_values=True, invalid_row_handler=skip),
        csv.ConvertOptions(
            column_types=dict.fromkeys(kept, pa.string()),
            include_columns=kept,
            include_missing_columns=True,
            null_values=["", "NULL"],
            strings_can_be_null=True,
        ),
    )
    return table, ragged


FORMAT = Format("PatentsView table", _recognises, _read)
