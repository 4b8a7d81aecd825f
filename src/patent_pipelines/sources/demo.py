"""Small synthetic files, so that the pipelines run before there is any data.

US grants with CPC codes serve the CPC pipelines, and French patents with IPC codes the IPC ones.
The symbols are real. The documents are words drawn at random around each symbol's subject, so
scores on them say nothing about real patents.
"""

import random
import zipfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from jinja2 import Environment, PackageLoader

from patent_pipelines.sources.demo_words import ENGLISH, FRENCH, Wording

DOCUMENTS = 600
FIRST_NUMBER = 99_000_000  # Far above any number that has been granted.


def write_demo(folder: Path) -> list[Path]:
    """Write the same two files each time, and return their paths."""
    return [write_us_grants(folder), write_french_patents(folder)]


def write_us_grants(folder: Path, documents: int = DOCUMENTS) -> Path:
    """A zipped weekly file."""
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    template = templates.get_template("demo_grant.xml")
    grants = map(template.render, _patents(ENGLISH, documents, date(2020, 1, 7)))
    path = folder / "synthetic_demo.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("synthetic_demo.xml", "\n".join(grants))
    return path


def write_french_patents(folder: Path) -> Path:
    """A corpus table. It straddles 1 January 2020, where the French paper's test part begins."""
    rows = [
        {
            "id": f"FR{patent['number']}A1",
            "lang": "fr",
            "date": patent["date"],
            "title": patent["title"],
            "abstract": " ".join(patent["abstract"]),
            "claims": [f"{n}. {claim}" for n, claim in enumerate(patent["claims"], 1)],
            "description": patent["description"],
            "ipc": patent["symbols"],
            "cites": [f"FR{number}" for number in patent["cited"]],
            "n_claims": len(patent["claims"]),
            "n_inventors": patent["inventors"],
        }
        for patent in _patents(FRENCH, DOCUMENTS, date(2019, 2, 1))
    ]
    pq.write_table(pa.Table.from_pylist(rows), path := folder / "synthetic_demo_fr.parquet")
    return path


def _patents(wording: Wording, documents: int, first_day: date) -> Iterator[dict[str, Any]]:
    draw = random.Random(0)
    words = {
        symbol: f"{wording.subjects[symbol[:4]]} {own}".split()
        for symbol, own in wording.subjects.items()
        if "/" in symbol
    }
    everything = [word for subject in words.values() for word in subject]
    pools = [[], everything, wording.common.split()]

    def phrase() -> str:
        return " ".join(draw.choice(pool) for pool in draw.choices(pools, [3, 2, 5], k=2))

    def sentences(count: int) -> list[str]:
        form, verbs = wording.sentence, wording.verbs
        return [form.format(phrase(), draw.choice(verbs), phrase()) for _ in range(count)]

    earlier: dict[str, list[int]] = {symbol: [] for symbol in words}
    for number in range(FIRST_NUMBER, FIRST_NUMBER + documents):
        symbols = draw.sample(list(words), draw.choice([1, 1, 1, 2, 2, 3]))
        pools[0] = [word for symbol in [symbols[0], *symbols] for word in words[symbol]]
        citable = [n for symbol in [*symbols, draw.choice(list(words))] for n in earlier[symbol]]
        yield {
            "number": number,
            "date": first_day + timedelta(weeks=(number - FIRST_NUMBER) // 10),
            "symbols": symbols,
            "title": wording.title.format(phrase()),
            "abstract": sentences(3),
            "claims": sentences(draw.randint(1, 4)),
            "description": sentences(8),
            "cited": draw.sample(citable, min(len(citable), draw.randint(0, 5))),
            "inventors": draw.randint(1, 4),
        }
        for symbol in symbols:
            earlier[symbol].append(number)
