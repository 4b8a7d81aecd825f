"""Sort the cells of PatentsView's tables by patent, out of core.

One long sort takes the place of a join per table, since DuckDB spills a sort to disk but holds
aggregated lists and strings in memory.
"""

import glob
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from patent_pipelines import parallel
from patent_pipelines.errors import StorageError
from patent_pipelines.sources.patentsview.tables import COLUMNS, PREFIX

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY = "1GB"
MOST_THREADS = 4
"""Each thread holds its own run of the sort, and more of them do not fit in `MEMORY`."""


class Source(NamedTuple):
    """`value` and `sequence` are SQL. `roles` are the patents that take the field; see `choose`."""

    table: str
    value: str
    sequence: str = "0"
    roles: tuple[str, ...] = ("kept",)


_ALL, _CITING = ("kept", "cited", "unlisted"), ("kept", "unlisted")
_KIND = r"coalesce(regexp_extract(wipo_kind, '^[A-Z]\d?$'), '')"
# Zeros are lost or added at will. A subgroup can only have lost one from its left.
_IPC = r"""concat(section, regexp_replace(ipc_class, '^\d$', '0\0'), subclass,
    main_group || '/' || regexp_replace(coalesce(subgroup, '0'), '^\d$', '0\0'))"""
_APPLICATION = r"regexp_replace(citation_document_number, '^\d{4}/(\d{11})$', '\1')"
SOURCES = {
    "kind": Source("g_patent", _KIND, roles=_ALL),
    "date": Source("g_patent", "patent_date", roles=_ALL),
    "title": Source("g_patent", "patent_title"),
    "n_claims": Source("g_patent", "num_claims"),
    "abstract": Source("g_patent_abstract", "patent_abstract"),
    "old_abstract": Source("g_patent", "patent_abstract"),
    "claims": Source("g_claims", "claim_text", "claim_sequence"),
    "summary": Source("g_brf_sum_text", "summary_text"),
    "detail": Source("g_detail_desc_text", "description_text"),
    "cpc": Source("g_cpc_current", "cpc_group", "cpc_sequence", _ALL),
    "cpc_at_issue": Source("g_cpc_at_issue", "cpc_group", "cpc_sequence", _ALL),
    "ipc": Source("g_ipc_at_issue", _IPC, "ipc_sequence", _ALL),
    "cited_grants": Source(
        "g_us_patent_citation",
        f"'US' || citation_patent_id || {_KIND}",
        "citation_sequence",
        _CITING,
    ),
    "cited_applications": Source(
        "g_us_application_citation",
        f"'US' || {_APPLICATION} || {_KIND}",
        "citation_sequence",
        _CITING,
    ),
    "cited_abroad": Source(
        "g_foreign_citation",
        "citation_country[:2] || citation_application_id",
        "citation_sequence",
        _CITING,
    ),
    "inventors": Source("g_inventor_disambiguated", "''", "inventor_sequence", _CITING),
    "application": Source("g_application", "application_id", roles=_CITING),
    "own_application": Source("g_patent", "application_id"),
}
TEXT_TABLES = ("g_patent_abstract", "g_claims", "g_brf_sum_text", "g_detail_desc_text")


@contextmanager
def database(tables: dict[str, list[Path]], scratch: Path) -> Iterator["DuckDBPyConnection"]:
    """A view of every table, empty if it is not given. `file` and `line` place each row."""
    import duckdb

    with tempfile.TemporaryDirectory(dir=scratch) as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": MEMORY,
            "temp_directory": spill,
            "threads": min(parallel.workers(), MOST_THREADS),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            for name, columns in COLUMNS.items():
                if paths := tables.get(PREFIX + name):
                    rows = f"read_parquet([{', '.join(map(_literal, paths))}], hive_partitioning=0)"
                    query = f"SELECT *, file_index AS file, file_row_number AS line FROM {rows}"
                else:
                    nulls = ", ".join(f"NULL::VARCHAR AS {column}" for column in columns)
                    query = f"SELECT {nulls}, 0 AS file, 0 AS line WHERE false"
                db.execute(f"CREATE VIEW {name} AS {query}")
            try:
                yield db
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                raise StorageError(
                    f"PatentsView's tables could not be joined in {MEMORY} of memory and the free "
                    f"space under {scratch}. Free some, or narrow the dates. {error}"
                ) from error


def _literal(path: Path) -> str:
    """`path` in SQL, where it would otherwise be a pattern."""
    return "'" + glob.escape(str(path)).replace("'", "''") + "'"


def choose(db: "DuckDBPyConnection", first: date | None, last: date | None) -> Counter[str]:
    """Give each patent its role in a table `chosen`, and count those that are left out.

    A patent is `kept` whole; or lies outside the dates, but is `cited` by a kept one; or is
    `unlisted` in g_patent, so that its codes can only serve a text from some other source.
    """
    db.execute(
        """CREATE TABLE listed AS SELECT patent_id, arg_max(CASE
            WHEN try_cast(patent_date AS DATE) NOT BETWEEN ? AND ? THEN 'outside the dates'
            WHEN lower(withdrawn) IN ('1', '1.0', 'true') THEN 'withdrawn'
            WHEN lower(patent_type) = 'design' THEN 'design'
            ELSE 'kept' END, file::BIGINT << 40 | line) AS role
        FROM g_patent WHERE patent_id IS NOT NULL GROUP BY patent_id""",
        [first or date.min, last or date.max],
    )
    facts = {source.table for source in SOURCES.values() if "unlisted" in source.roles}
    db.execute(
        rf"""CREATE TABLE chosen AS
        WITH kept AS (FROM listed WHERE role = 'kept'),
        cited AS (
            SELECT citation_patent_id AS number FROM g_us_patent_citation
            SEMI JOIN kept USING (patent_id)
            UNION SELECT {_APPLICATION} FROM g_us_application_citation
            SEMI JOIN kept USING (patent_id))
        FROM kept
        UNION ALL SELECT patent_id, 'cited' FROM listed WHERE role = 'outside the dates' AND
            patent_id IN (SELECT regexp_replace(number, '^([A-Z]*)0+|/', '\1') FROM cited)
        UNION ALL SELECT patent_id, 'unlisted' FROM ({_unlisted(sorted(facts))})"""
    )
    left_out = db.execute(
        f"""SELECT role, count(*) FROM listed WHERE role != 'kept' GROUP BY role
        UNION ALL SELECT 'text of a patent that g_patent lacks', count(*)
        FROM ({_unlisted(TEXT_TABLES)}) ORDER BY 1"""
    ).fetchall()
    db.execute("DROP TABLE listed")
    return +Counter(dict(left_out))


def _unlisted(tables: Sequence[str]) -> str:
    numbers = " UNION ALL ".join(f"SELECT patent_id FROM {table}" for table in tables)
    return f"""FROM (SELECT DISTINCT patent_id FROM ({numbers}) WHERE patent_id IS NOT NULL)
        ANTI JOIN listed USING (patent_id)"""


def sorted_cells(db: "DuckDBPyConnection") -> Iterator[tuple[str, str, int | None, int, str]]:
    """(patent, field, sequence, file, value) in that order, but the last file first."""
    selects = (
        f"""SELECT patent_id, '{field}' AS field, try_cast({source.sequence} AS INT) AS sequence,
            file::INT AS file, line, {source.value} AS value
        FROM {source.table} SEMI JOIN (FROM chosen WHERE role IN {list(source.roles)})
        USING (patent_id) WHERE value IS NOT NULL"""
        for field, source in SOURCES.items()
    )
    db.execute(
        f"""SELECT * EXCLUDE line FROM ({" UNION ALL ".join(selects)})
        ORDER BY patent_id, field, sequence, file DESC, line"""
    )
    while cells := db.fetchmany(512):
        yield from cells
