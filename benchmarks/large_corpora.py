"""Synthetic corpora of the papers' sizes, made of real text. They are for time and memory only.

A document is cut from a pool of real patents: half near the place of its first label in the
scheme, half anywhere. Some of its words are then swapped for words of a power law without end, so
that the vocabulary keeps growing, and some for words that belong to its labels.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.schema import SYNTHETIC, TEXT_FIELDS
from patent_pipelines.parallel import job_random, run_jobs, spans

POOL = ("us_fulltext", "us_medical_ipc", "us_cpc_2018", "us_ipc")
FILE_BYTES = 100_000_000
SWAPPED, TELLING = 0.10, 0.02
"""The shares of a document's distinct words that become rare words, and its labels' words."""
CITATIONS = 14


@dataclass(frozen=True)
class Shape:
    """`words` is the mean length of each text field."""

    system: str
    scheme: str
    documents: int
    labels: int
    words: tuple[int, ...]


CPC_PAPER = Shape("cpc", "cpc_en_2025.05", 221_000, 120_000, (9, 115, 950, 5100))
IPC_PAPER = Shape("ipc", "ipc_en_2021.01", 268_000, 49_000, (9, 115, 500))


def write_corpus(shape, share, data, folder):
    """`share` of the documents, drawn from the same labels. `data` has corpora/ and schemes/."""
    count, random = round(shape.documents * share), job_random(0)
    pool, words = _pool(data / "corpora")
    scheme = pd.read_parquet(data / "schemes" / f"{shape.scheme}.parquet")
    symbols = scheme.symbol[scheme.symbol.str.contains("/")].to_numpy()
    symbols = symbols[np.sort(random.choice(len(symbols), shape.labels, replace=False))]
    labels = _labels(count, len(symbols), random)
    numbers = np.array([f"US{7_000_000 + n}B2" for n in range(count)])
    facts = pa.table(
        {
            "id": numbers,
            "lang": pa.repeat("en", count),
            "origin": pa.repeat(SYNTHETIC, count),
            "date": np.datetime64("2010-01-05") + np.arange(count) * 104 // count * 7,
            shape.system: [list(symbols[own]) for own in labels],
            "cites": [list(numbers[own]) for own in _citations(labels, random)],
        }
    )
    folder.mkdir(parents=True)
    job = partial(_write_file, shape, pool, words, facts, labels, folder)
    sizes = run_jobs(job, spans(count, FILE_BYTES // (7 * sum(shape.words))), ahead=1)
    return {"documents": count, "bytes": sum(sizes), "labels": len(set(np.concatenate(labels)))}


def _pool(corpora):
    """All the real text as numbers of words, and the words from the commonest down."""
    tables = [pq.read_table(corpora / f"{name}.parquet") for name in POOL]
    texts = [
        table[field].cast(pa.large_string()).combine_chunks()
        for table in tables
        for field in TEXT_FIELDS[1:]
        if field in table.column_names
    ]
    coded = pc.ascii_split_whitespace(pa.concat_arrays(texts)).flatten().dictionary_encode()
    order = np.argsort(-np.bincount(coded.indices), kind="stable")
    return np.argsort(order).astype(np.int32)[coded.indices], coded.dictionary.take(order)


def _labels(count, symbols, random):
    """Zipf's law. Further labels are often near the first, and at full size each label is used."""
    odds = random.permutation(1 / (np.arange(symbols) + 20))
    drawn = random.choice(symbols, (count, 12), p=odds / odds.sum())
    near = (drawn[:, :1] + random.integers(-12, 13, drawn.shape)).clip(0, symbols - 1)
    drawn[:, 1:] = np.where(random.random(drawn.shape) < 0.6, near, drawn)[:, 1:]
    if count > 1.5 * symbols:
        drawn[random.choice(count, symbols, replace=False), 0] = np.arange(symbols)
    sizes = 1 + random.poisson(2.8, count)
    return [pd.unique(own[:size]) for own, size in zip(drawn, sizes, strict=True)]


def _citations(labels, random):
    """Earlier documents whose first labels are near."""
    order = np.argsort([own[0] for own in labels], kind="stable")
    steps = (30 * random.standard_cauchy((len(order), 2 * CITATIONS))).astype(int)
    cited = order[(np.argsort(order)[:, None] + steps) % len(order)]
    return [own[own < row] for row, own in enumerate(cited)]


def _write_file(shape, pool, words, facts, labels, folder, span):
    random, lengths, texts = job_random(1, span.start), [], []
    for own in labels[span]:
        sizes = (np.array(shape.words) * random.lognormal(-0.125, 0.5)).astype(int) + 3
        half = sizes.sum() // 2 + 1
        places = np.array([own[0] / shape.labels + random.normal(0, 0.002), random.random()]) % 1
        cut = pool[((places * (len(pool) - half)).astype(int)[:, None] + np.arange(half)).ravel()]
        text, distinct = pd.factorize(cut[: sizes.sum()])
        draws = random.random(len(distinct))
        rare = (300 * random.pareto(0.45, len(draws))).clip(0, 1e12).astype(int) + 100
        telling = (
            random.choice(own, len(draws)) // 8 * 16 + random.integers(0, 24, len(draws))
        ) * 7
        choices = [draws < TELLING, draws < TELLING + SWAPPED]
        texts.append(np.select(choices, [telling % 200_000 + 500, rare], distinct)[text])
        lengths.append(sizes)
    numbers, distinct = pd.factorize(np.concatenate(texts))
    coined = pc.binary_join_element_wise("zq", pa.array(distinct).cast(pa.string()), "")
    real = words.take(distinct.clip(0, len(words) - 1))
    spelled = pc.if_else(distinct < len(words), real, coined.cast(real.type)).take(numbers)
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    fields = pc.binary_join(
        pa.LargeListArray.from_arrays(bounds, spelled), pa.scalar(" ", real.type)
    )
    table = facts[span]
    for n, field in enumerate(TEXT_FIELDS[: len(shape.words)]):
        table = table.append_column(field, fields.take(np.arange(n, len(fields), len(shape.words))))
    pq.write_table(table, folder / f"part-{span.start:06}.parquet", compression="zstd")
    return fields.nbytes
