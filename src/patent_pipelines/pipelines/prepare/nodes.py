from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from patent_pipelines.cache import Cache
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split, SplitOptions, Target, candidates, divide
from patent_pipelines.evaluation.paper_counts import log_counts
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.sources.files import GivenFiles
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.pairs import load_pairs, read_pairs
from patent_pipelines.sources.reading import PAIRS
from patent_pipelines.sources.schemes import scheme_for
from patent_pipelines.translation.documents import english_extra, write_translations
from patent_pipelines.translation.options import TranslationOptions
from patent_pipelines.translation.pairs import Pairs
from patent_pipelines.translation.stored import StoredTranslator


def split_corpus(
    corpus: Corpus,
    target: Target,
    options: SplitOptions,
    test_from: date | None,
    seed: int,
    beside_paper: bool,
) -> Split:
    split = divide(candidates(corpus, target), options, test_from, seed)
    if beside_paper:
        log_counts(corpus, split, target)
    return split


def build_scheme(corpus: Corpus, split: Split, target: Target) -> Scheme:
    """The labels: the published scheme and every known code, but none that only test shows."""
    return scheme_for(corpus, target.system, split.kin_of("test"))


def tune_translator(
    files: GivenFiles,
    reading: IngestOptions,
    corpus: Corpus,
    split: Split,
    options: TranslationOptions,
    seed: int,
    cache: Cache,
) -> Callable[[Path], None]:
    pairs = None
    if options.enabled:
        english_extra(corpus, split)  # It refuses a source without French before hours are spent.
        if files.paths or corpus.side(PAIRS):
            rows = (
                read_pairs(files.paths, reading, cache)
                if files.paths
                else load_pairs(corpus.side(PAIRS))
            )
            pairs = Pairs.divide(rows, corpus, split, seed)
    return partial(StoredTranslator.write, pairs, options, seed, cache)


def translate_extra(
    translator: StoredTranslator, corpus: Corpus, split: Split, target: Target, cache: Cache
) -> Callable[[Path], None]:
    return partial(write_translations, translator, corpus, split, target, cache)
