"""Judge a saved classifier on a corpus that it did not learn from.

python -m benchmarks.transfer MODEL CORPUS.parquet uses the rows whose `split` is `test`.
"""

import argparse

import pandas as pd

from patent_pipelines import Classifier
from patent_pipelines.corpus.schema import conform, has_text
from patent_pipelines.evaluation.evaluate import answers_of, automatic


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--without", default="-", help="leave out documents with such a code")
    parser.add_argument("--drop", nargs="*", default=[], help="columns to withhold")
    given = parser.parse_args()
    classifier, table = Classifier.load(given.model), pd.read_parquet(given.corpus)
    codes = table[classifier.manifest["system"]]
    unwanted = codes.map(lambda symbols: any(s.startswith(given.without) for s in symbols))
    documents = conform(table[(table.split == "test") & ~unwanted].drop(columns=given.drop))
    documents = documents.filter(has_text(documents, classifier.fields))
    predictions = classifier.predict(documents)
    flagged = predictions.groupby("id").unfamiliar.first().mean()
    print(f"{len(documents):,} documents, {flagged:.1%} flagged")
    for level, answers in answers_of(classifier, predictions, documents).items():
        print(f"{level}: P@1 {answers.right.mean():.1%}, probability {answers.chances.mean():.1%}")
    print(automatic(classifier, predictions, documents, 0.9))


if __name__ == "__main__":
    main()
