"""Our side of `benchmarks.peers`: the library's parts, on tables in memory."""

import numpy as np
from scipy.sparse import csr_array, vstack

from patent_pipelines.corpus.corpus import BATCH_BYTES
from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.parallel import run_jobs, spans, workers
from patent_pipelines.ranking.cutoffs import SelectiveCutoff
from patent_pipelines.ranking.decision import RankingOptions, validate
from patent_pipelines.ranking.rankers import GridRanker
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scorers.hierarchy import HierarchyOptions, HierarchyScorer
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.text.analyser import Analyser, NgramOptions
from patent_pipelines.text.tfidf import Vocabulary

PAPER_NGRAMS = NgramOptions(stem=False, title_weight=1, min_df=10, sublinear_tf=False)


def count(documents, analyser):
    parts = max(documents.nbytes // BATCH_BYTES, workers())
    jobs = spans(len(documents), len(documents) // parts + 1)
    shards = run_jobs(lambda span: analyser.count(documents[span]), jobs)
    return [(shard, np.arange(len(shard))) for shard in shards]


def weighed(options, *selections):
    """The first of `selections` gives the vocabulary."""
    vocabulary = Vocabulary.fit(selections[0], options.min_df)
    return [vstack(list(vocabulary.weigh(own, options.sublinear_tf)), "csr") for own in selections]


def tfidf(analyser, *tables):
    return weighed(analyser.options, *(count(documents, analyser) for documents in tables))


def paper(training, tune, test):
    """As `plain_paper.classify`, from tables."""
    analyser = Analyser.of(["title", "abstract"], PAPER_NGRAMS)
    scheme = Scheme.empty("cpc").including(training["cpc"])
    labels, counted = scheme.encode(training["cpc"]), count(training, analyser)

    def part(chosen):
        masks = np.split(chosen, np.cumsum([len(rows) for _, rows in counted]))
        return [(own[0], np.flatnonzero(mask)) for own, mask in zip(counted, masks, strict=False)]

    def scored(taught, selection):
        nothing = csr_array((0, 0))
        seen, new = (
            Batch(scheme, ngrams, nothing, nothing, np.zeros(0))
            for ngrams in weighed(PAPER_NGRAMS, part(taught), selection)
        )
        examples = Examples(seen, labels[taught], ("subclass",))
        panel = Panel({"hierarchy": HierarchyScorer(HierarchyOptions()).fit(examples)})
        proposals = panel.propose(new, "subclass", RankingOptions().candidates)
        return (
            new,
            panel.rate(new, "subclass", proposals),
            SelectiveCutoff("subclass").fit(examples),
        )

    held, evidence, cutoff = scored(~tune, part(tune))
    validation = validate(Examples(held, labels[tune], ("subclass",)), evidence, cutoff)
    ranker = GridRanker().fit(validation, cutoff)
    new, evidence, cutoff = scored(np.ones(len(tune), bool), count(test, analyser))
    ranked = ranker.rank(evidence)
    symbols = scheme.labels["symbol"].to_numpy()[ranked.labels]
    selected = cutoff.select(ranked, cutoff.expect(new))
    return symbols[:, 0], [own[kept] for own, kept in zip(symbols, selected, strict=True)]


def sentence_encoder(name, max_length):
    from patent_pipelines.cache import NO_CACHE
    from patent_pipelines.lightxml.encoder import Encoder

    encoder = Encoder.fetch(name, max_length).freeze()
    return lambda texts: encoder.sentences(encoder.vectors(texts, NO_CACHE), first_token=True)
