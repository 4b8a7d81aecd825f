"""Small synthetic inputs for the tests."""

import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_array

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.command import main
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, SplitOptions, Target, candidates, divide
from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.features.excerpts import Excerpter, ExtractionOptions
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.features.training import TrainingSet, write_training_set
from patent_pipelines.scheme.published import COLUMNS, ROW_LEVELS
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import levels_to, path
from patent_pipelines.sources.files import GivenFiles, PatentFiles
from patent_pipelines.sources.ingest import ingest
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.text.analyser import NgramOptions

PROJECT = Path(__file__).parents[1]
SHARED = PROJECT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="the real samples are absent")
PROGRAMS = Path(sys.executable).parent
PLOUGH = "A tractor with a plough and a furrow share."
ROTOR = "Pitch control for a wind turbine rotor"


def command(*arguments, fails=False):
    """`patent-pipelines` in this process. Returns all that it printed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def scheme_file(folder, titles):
    """The CPC 2030.01 with only these groups and subgroups."""
    rows = {
        cut: (cut, parent, level, titles.get(cut, "Things"), "en", "2030.01")
        for symbol in titles
        for cuts in [list(dict.fromkeys(path(symbol)))]
        for cut, parent, level in zip(cuts, [None, *cuts], ROW_LEVELS, strict=False)
    }
    rows["Y"] = ("Y", None, "section", "Tags", "en", "2030.01")  # The IPC has no such section.
    pd.DataFrame(rows.values(), columns=COLUMNS).to_parquet(file := folder / "cpc_2030.parquet")
    return file


def codes(lists):
    return pa.chunked_array([pa.array(lists, pa.list_(pa.string()))])


def sparse(rows):
    return csr_array(np.array(rows, np.float32))


def random_rows(documents, features, seed=0):
    """Positive, about a fifth filled, of unit length."""
    random = np.random.default_rng(seed)
    dense = random.random((documents, features)) * (random.random((documents, features)) < 0.2)
    dense[np.arange(documents), random.integers(features, size=documents)] += 0.5
    return sparse(dense / np.linalg.norm(dense, axis=1, keepdims=True))


def examples(labels, level="subclass", ngrams=None, cited=(), cites=None, numbers=None):
    """Documents with the codes `labels`. `cites` is (documents, the code lists in `cited`)."""
    scheme = Scheme.empty("cpc").including(codes([*labels, *cited]))
    count = len(labels)
    batch = Batch(
        scheme,
        random_rows(count, 8) if ngrams is None else ngrams,
        sparse(np.zeros((count, len(cited))) if cites is None else cites),
        scheme.encode(codes(list(cited))),
        np.full((count, 2), np.nan, np.float32) if numbers is None else np.float32(numbers),
    )
    return Examples(batch, scheme.encode(codes(labels)), levels_to(level))


def patents(count, **columns):
    """A table of distinct labelled documents. `columns` replace or add columns."""
    table = {
        "id": [f"US{7_000_000 + n}B2" for n in range(count)],
        "lang": "en",
        "title": [f"{'plough blade' if n % 2 else 'battery cell'} number{n}" for n in range(count)],
        "cpc": [["A01B15/02"] if n % 2 else ["H01M10/052"] for n in range(count)],
    }
    return pd.DataFrame(table | columns)


def read_files(source, folder, extra=None, schemes=None, cache=NO_CACHE, office=None, **options):
    folder.mkdir(parents=True)
    files = PatentFiles.find(source, extra, folder / "absent")
    ingest(files, GivenFiles.find(schemes=schemes), IngestOptions(**options), cache, office, folder)
    return Corpus.load(folder)


def corpus_of(folder, table, extra=None, cited_codes=None):
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in {"source": table, "extra": extra, "source.cited_codes": cited_codes}.items():
        if frame is not None:
            frame.to_parquet(folder / f"{name}.parquet")
    extra_file = None if extra is None else folder / "extra.parquet"
    return read_files(folder / "source.parquet", folder / "corpus", extra_file)


def pretrained(name):
    """`name`, once it is downloaded. Without a network, the test skips."""
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(name, allow_patterns=["*.json", "model.safetensors", "*.model"])
    except OSError:
        pytest.skip(f"{name} cannot be downloaded")
    return name


def titled_scheme(titles):
    """An IPC scheme of the symbols in `titles`, each subgroup under its main group."""
    scheme = Scheme.empty("ipc").including(codes([list(titles)]))
    named = [titles.get(symbol) for symbol in scheme.labels["symbol"].to_pylist()]
    return replace(
        scheme, labels=scheme.labels.set_column(3, "title", pa.array(named, pa.string()))
    )


def training_set(
    folder, table, extra=None, level="subgroup", fields=("title", "abstract"), titles=None
):
    """IPC features with excerpts: `fit`, `both`, and `tune` as new documents."""
    corpus, target = (
        corpus_of(folder, table, extra),
        Target(system="ipc", level=level, fields=fields),
    )
    split = divide(candidates(corpus, target), SplitOptions(), None, 0)
    scheme = titled_scheme(titles or {}).including(corpus.table(["ipc"])["ipc"])
    excerpter = Excerpter(fields=fields, options=ExtractionOptions())
    extracts = Extracts.write(excerpter, corpus, split, split.rows(*TRAINING), folder)
    (features := folder / "features").mkdir()
    write_training_set(corpus, split, scheme, target, NgramOptions(), False, extracts, features)
    stored = TrainingSet.load(features)
    tune = corpus.table([*stored.fit.featuriser.columns, "ipc"]).take(split.rows("tune"))
    held = Examples(
        stored.fit.featuriser.transform(tune), scheme.encode(tune["ipc"]), levels_to(level)
    )
    return SimpleNamespace(fit=stored.fit, both=stored.both, tune=held)
