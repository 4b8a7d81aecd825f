"""Decide whether the documents that could not be read are few enough to go on without."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from patent_pipelines.errors import InputError
from patent_pipelines.sources.parsed import Parsed

ALWAYS_TOLERATED = 5
_SCHEMA = pa.schema(dict.fromkeys(["file", "position", "reason"], pa.string()))


def checked_rejects(parsed: Sequence[Parsed], share: float) -> pa.Table:
    """Each file and all together may lose `share` of their documents.

    A file that is one broken document is a reject like any other, unless nothing else is read.
    """
    understood = Counter[str]()
    for each in parsed:
        understood.update(each.summary["understood"])
    rejects = [reject for each in parsed for reject in each.summary["rejects"]]
    lost = Counter(path for path, _, _ in rejects)

    def refuse(files: list[str], problem: str) -> InputError:
        first = next((reject for reject in rejects if reject[0] in files), None)
        cause = f" In {Path(first[0]).name}, {first[1]}: {first[2]}." if first else ""
        return InputError(f"{problem}{cause}")

    for path, count in understood.items():
        if not count and (lost[path] != 1 or not understood.total()):
            raise refuse([path], f"Cannot read {path}. It holds no readable document.")
    for name, files in [*((path, [path]) for path in lost), ("the files", list(understood))]:
        bad, good = (sum(counts[path] for path in files) for counts in (lost, understood))
        if bad > max(ALWAYS_TOLERATED, share * (bad + good)):
            raise refuse(
                files,
                f"{bad:,} of the {bad + good:,} documents in {name} cannot be read. Mend that, or "
                "raise ingest.reject_share to go on without them.",
            )
    rows = [(Path(path).name, position, reason) for path, position, reason in rejects]
    return pa.Table.from_pylist(
        [dict(zip(_SCHEMA.names, row, strict=True)) for row in rows], _SCHEMA
    )
