"""The words that matter most to a sparse classifier (the French paper's appendix A)."""

import re
from collections import Counter
from functools import cache, partial

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.features.batch import Examples
from patent_pipelines.linear.logistic import solve_logistic
from patent_pipelines.linear.problem import Problem
from patent_pipelines.parallel import job_random, run_jobs
from patent_pipelines.text.stop_words import stop_words
from patent_pipelines.text.words import fold

TERMS, TOP_TERMS = 10_000, 5
MOST_DOCUMENTS, NEGATIVES = 50_000, 2000
_WORD = re.compile(r"[^\W\d_]{3,}")


def important_words(examples: Examples, view: str, count: int, seed: int) -> list[str]:
    """The lemmas that are most often among the five heaviest of a label's logistic regression."""
    from simplemma import lemmatize
    from sklearn.feature_extraction.text import TfidfVectorizer

    dropped = {lang: set(words) for lang, words in stop_words().items()}

    @cache
    def lemma(lang: str, word: str) -> str | None:
        return None if fold(word) in dropped[lang] else lemmatize(word, lang).lower()

    def lemmas(document: tuple[str, str]) -> list[str]:
        lookup = partial(lemma, "fr" if document[0] == "fr" else "en")
        return list(filter(None, map(lookup, _WORD.findall(document[1].lower()))))

    texts = examples.batch.excerpts
    rows = np.sort(job_random(seed).permutation(texts.rows_with(view))[:MOST_DOCUMENTS])
    vectoriser = TfidfVectorizer(analyzer=lemmas, max_features=TERMS, max_df=0.9, dtype=np.float32)
    try:
        documents = zip(texts.of("lang", rows), texts.of(view, rows), strict=True)
        tfidf = csr_array(vectoriser.fit_transform(documents))
    except ValueError:  # No word is left.
        return []
    members = examples.targets(examples.levels[-1])[rows].T.tocsr()

    def heaviest(label: int) -> np.ndarray:
        random = job_random(seed, label)
        positives = members.indices[members.indptr[label] : members.indptr[label + 1]]
        sample = np.union1d(positives, random.integers(len(rows), size=NEGATIVES))
        positive = np.isin(sample, positives)
        terms, _, weights, _ = solve_logistic(
            Problem.of(tfidf, sample), positive, cost=1.0, tolerance=0.1, prune=0.0, random=random
        )
        best = np.argsort(-weights[:-1])[:TOP_TERMS]
        return terms[best[weights[best] > 0]]

    labels = np.flatnonzero(np.diff(members.indptr)).tolist()
    votes = Counter(term for terms in run_jobs(heaviest, labels) for term in terms)
    words = vectoriser.get_feature_names_out()
    return [words[term] for term, _ in votes.most_common(count)]
