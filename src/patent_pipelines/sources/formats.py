"""Every format that is read, and the reading of one file by whichever fits its content."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import pyarrow as pa

from patent_pipelines.errors import InputError
from patent_pipelines.sources import (
    epo_analytics,
    parallel_text,
    patentsview,
    scheme_files,
    tables,
    uspto_aps,
    uspto_master_text,
)
from patent_pipelines.sources.members import DAMAGE, Member, members
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Format, Reading
from patent_pipelines.sources.xml import european, tmx, uspto
from patent_pipelines.sources.xml.engine import root_name

logger = logging.getLogger(__name__)

FORMATS: list[Format] = [
    *(layout.as_format() for layout in (*uspto.LAYOUTS, *european.LAYOUTS)),
    tmx.FORMAT,
    *scheme_files.FORMATS,
    uspto_aps.FORMAT,
    uspto_master_text.FORMAT,
    epo_analytics.FORMAT,
    patentsview.FORMAT,
    *parallel_text.FORMATS,
    tables.FORMAT,
]
"""The first that recognises a file reads it. Almost any text could be a table, so that is last."""

# What the offices deliver beside their data: drawings, formulas, listings and declarations.
_COMPANIONS = ".dtd .ent .xsd .xsl .tif .tiff .png .jpg .gif .pdf .cdx .mol .nb .seq .md5"
_TABLES = ".csv .tsv .xlsx .xls .ods .parquet .jsonl"


def read_file(path: Path, options: ReadingOptions, scratch: Path) -> Iterator[Reading]:
    """An archive may hold indexes and notes beside its data. Any other fault names the file."""
    place, unknown, understood = "", list[InputError](), False
    try:
        for member in members(path, scratch):
            place = member.name.removeprefix(path.name).removeprefix("/") * ("/" in member.name)
            suffix = PurePosixPath(member.name).suffix.lower()
            passed = Reading(skipped=Counter({f"other file ({suffix or 'no suffix'})": 1}))
            if suffix in _COMPANIONS.split():
                yield passed
                continue
            form = format_of(member)
            began = False
            try:
                if form is None:
                    raise InputError(_unknown(member))
                for reading in form.read(member, options):
                    reading.rejects = [(_within(place, at), why) for at, why in reading.rejects]
                    began = understood = True
                    yield reading
            except InputError as error:
                if began or form not in (None, tables.FORMAT) or suffix in _TABLES.split():
                    raise
                unknown.append(InputError(_within(place, str(error))))
                yield passed
            place = ""
        if unknown and not understood:
            raise unknown[0]
    except (InputError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}. {_within(place, str(error))}") from error
    except DAMAGE as error:
        advice = "" if getattr(error, "errno", None) else " It is damaged: download it again."
        raise InputError(f"Cannot read {path} ({error}).{advice}") from error


def format_of(member: Member) -> Format | None:
    form = next((form for form in FORMATS if form.recognises(member)), None)
    logger.debug("%s is read as: %s", member.name, form and form.name)
    return form


def _within(place: str, text: str) -> str:
    return f"{place}, {text}" if place else text


def _unknown(member: Member) -> str:
    if not member.head.strip():
        return "It is empty."
    kind = f"XML with the root <{root}>" if (root := root_name(member)) else "Its format"
    return f"{kind} is not among those that docs/input.md lists."
