"""Sort the cells of PatentsView's tables by patent, out of core.

One long sort takes the place of a join per table, since DuckDB spills a sort to disk but holds
aggregated lists in memory. Long text would exhaust even the sort, so only its offsets are sorted.
"""

import glob
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines import parallel
from patent_pipelines.errors import StorageError
from patent_pipelines.sources.lines import BLOCK
from patent_pipelines.sources.patentsview.fields import (
    CITED_APPLICATION,
    LONG,
    SOURCES,
    TEXT_TABLES,
)
from patent_pipelines.sources.patentsview.tables import COLUMNS, PREFIX

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Cell = tuple[str, str, int | None, int, str]
MEMORY = "1GB"
MOST_THREADS = 4
"""Each thread holds its own run of the sort, and more of them do not fit in `MEMORY`."""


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
            # They count rows, not bytes, and would hold the descriptions in a hash table.
            "disabled_optimizers": "join_order,build_side_probe_side",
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
            UNION SELECT {CITED_APPLICATION} FROM g_us_application_citation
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


def sorted_cells(db: "DuckDBPyConnection", scratch: Path) -> Iterator[Cell]:
    """(patent, field, sequence, file, value) in that order, but the last file first."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        texts, places = Path(folder, "texts"), Path(folder, "places.parquet")
        _set_aside(db, texts, places)
        short = " UNION ALL ".join(_select(field) for field in SOURCES if field not in LONG)
        db.execute(
            f"""SELECT patent_id, field, sequence, file, value, start, size
            FROM ({short} UNION ALL BY NAME FROM read_parquet({_literal(places)}))
            ORDER BY patent_id, field, sequence, file DESC, line"""
        )
        with texts.open("rb") as stream:
            while cells := db.fetchmany(2048):
                for patent, field, sequence, file, value, start, size in cells:
                    if value is None:
                        stream.seek(start)
                        value = stream.read(size).decode()
                    yield patent, field, sequence, file, value


def _select(field: str) -> str:
    source = SOURCES[field]
    return f"""SELECT patent_id, '{field}' AS field, try_cast({source.sequence} AS INT) AS sequence,
        file::INT AS file, line::BIGINT AS line, {source.value} AS value
        FROM {source.table} SEMI JOIN (FROM chosen WHERE role IN {list(source.roles)})
        USING (patent_id) WHERE value IS NOT NULL"""


def _set_aside(db: "DuckDBPyConnection", texts: Path, places: Path) -> None:
    """Write the long values end to end in `texts`, and their cells with offsets in `places`."""
    offsets = [pa.field("start", pa.int64()), pa.field("size", pa.int64())]
    query = " UNION ALL ".join(map(_select, LONG))
    cells = db.sql(query).to_arrow_reader(256)
    schema = pa.schema([*(field for field in cells.schema if field.name != "value"), *offsets])
    with texts.open("wb") as stream, pq.ParquetWriter(places, schema) as writer:
        for batches in parallel.batched(cells, lambda batch: batch.nbytes, 2 * BLOCK):
            table = pa.Table.from_batches(batches)
            sizes = pc.binary_length(table["value"]).to_numpy().astype(np.int64)
            starts = stream.tell() + sizes.cumsum() - sizes
            stream.writelines(table["value"].cast(pa.binary()).to_pylist())
            writer.write_table(
                pa.table([*table.drop_columns("value").columns, starts, sizes], schema=schema)
            )
