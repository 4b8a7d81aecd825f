"""Ingest one large weekly file, beside a bare lxml parse of the same documents on the same cores.

    python -m benchmarks.ingest FOLDER_OF_USPTO_XML

The samples' documents are repeated under new numbers until the file has the size asked for.
Both sides first read a few documents, so that neither is timed on loading its libraries.
"""

import argparse
import json
import multiprocessing
import re
import resource
import tempfile
import time
from itertools import cycle
from pathlib import Path

from lxml import etree

from patent_pipelines.cache import Cache
from patent_pipelines.parallel import workers

_NUMBER = re.compile(rb"(<doc-number>\D*)\d+")


def write_week(samples: Path, path: Path, size: int) -> list[tuple[int, int]]:
    """Gives each document's offset and length."""
    pieces = (re.split(rb"(?=<\?xml )", file.read_bytes()) for file in sorted(samples.iterdir()))
    documents, places = [d for found in pieces for d in found if d.startswith(b"<?xml ")], []
    with path.open("wb") as week:
        for number, document in enumerate(cycle(documents), 5_000_000):
            if week.tell() >= size:
                break
            places.append((week.tell(), week.write(_NUMBER.sub(rb"\g<1>%d" % number, document, 1))))
    return places


def parse(path: Path, places: list[tuple[int, int]]) -> None:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    with path.open("rb") as week:
        for offset, length in places:
            week.seek(offset)
            etree.fromstring(week.read(length), parser)


def time_ingest(path: Path, folder: Path) -> tuple[float, float, float]:
    """Seconds, processor seconds and peak megabytes, in a process that does nothing else."""
    from patent_pipelines.sources.files import GivenFiles, PatentFiles
    from patent_pipelines.sources.ingest import ingest
    from patent_pipelines.sources.options import IngestOptions
    from patent_pipelines.storage import writing

    began, busy = time.perf_counter(), time.process_time()
    with writing(folder / "corpus") as draft:
        files, schemes = PatentFiles.find(path, None, folder), GivenFiles.find(schemes=None)
        ingest(files, schemes, IngestOptions(), Cache(folder / "cache"), None, draft)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.perf_counter() - began, time.process_time() - busy, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments, cores = parser.parse_args(), workers()
    processes = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch:
        week = Path(scratch) / "week.xml"
        places = write_week(arguments.samples, week, arguments.megabytes * 10**6)
        write_week(arguments.samples, small := Path(scratch) / "small.xml", 10**6)
        bare, ours = [], []
        for attempt in range(3):
            # Each process has its share already cut, and nothing to extract or to write.
            with processes.Pool(cores) as pool:
                pool.starmap(parse, [(week, places[:50])] * cores)
                began = time.perf_counter()
                pool.starmap(parse, [(week, places[core::cores]) for core in range(cores)])
                bare.append(time.perf_counter() - began)
            with processes.Pool(1) as pool:
                pool.apply(time_ingest, (small, Path(scratch) / f"start {attempt}"))
                ours.append(pool.apply(time_ingest, (week, Path(scratch) / str(attempt))))
    seconds, busy, peak = min(ours)
    print(f"{len(places):,} documents, {cores} cores. Bare lxml: {min(bare):.1f} s.")
    print(f"Ingest: {seconds:.1f} s, {busy / seconds:.1f} cores busy, {peak:.0f} MB.")
    print(json.dumps({"ingest": round(min(bare) / seconds, 2)}))


if __name__ == "__main__":
    main()
