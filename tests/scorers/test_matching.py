import shutil
from dataclasses import replace

import numpy as np
import pytest

from patent_pipelines.cache import Cache, Workspace
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.linear.matcher import Matcher, Matches
from patent_pipelines.linear.matching import Matching
from patent_pipelines.linear.vectors import unit
from patent_pipelines.metrics import ranking_metrics
from patent_pipelines.neural.pretrained import pools_first_token
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scorers.panel import KINDS
from patent_pipelines.storage import write_json
from tests.builders import codes, training_set


@pytest.fixture(scope="module")
def features(tmp_path_factory, french_documents):
    titles = {"F03D1/06": "Rotors"}
    return training_set(tmp_path_factory.mktemp("set"), french_documents, titles=titles)


def test_a_label_without_examples_is_found_through_its_title():
    symbols = [f"A01B{group}/{sub:02}" for group in range(1, 11) for sub in range(2, 42, 2)]
    scheme, random = Scheme.empty("ipc").including(codes([symbols])), np.random.default_rng(0)
    labels, titles = scheme.numbers("subgroup", symbols), np.zeros((len(scheme), 12), np.float32)
    titles[labels] = unit(random.normal(size=(200, 12)))
    vectors, seen = (
        unit(titles[labels] + random.normal(0, 0.1, (200, 12))),
        np.flatnonzero(np.arange(200) % 5),
    )
    rows = np.tile(seen, 5)
    gold = scheme.encode(codes([[symbols[row]] for row in rows]))
    matchers = {
        level: Matcher.train(Matching(scheme, level, titles), vectors[rows], gold, 0)
        for level in ("group", "subgroup")
    }
    matches = Matches(matchers, scheme, vectors[::5])
    best = matches.top("subgroup", 200)
    unseen = matches.score("subgroup", np.tile(labels[::5], (40, 1)))
    assert (unseen.argmax(axis=1) == np.arange(40)).mean() > 0.8
    assert best.values.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert matches.score("subgroup", best.labels) == pytest.approx(best.values, abs=1e-5)


@pytest.mark.parametrize("kind", ["neighbours", "latent", "encoder"])
def test_each_learns_and_answers_alike_once_moved(features, encoder, tmp_path, kind):
    scorer, options = KINDS[kind]
    options = options(model=encoder) if kind == "encoder" else options()
    trained = scorer(options).fit(features.fit)
    ranked = trained.top(replace(features.tune.batch), "subgroup", 5)
    assert ranking_metrics(ranked.labels, features.tune.targets("subgroup"))["p_at_1"] > 0.4
    trained.save(tmp_path / "here")
    shutil.move(tmp_path / "here", tmp_path / "there")
    loaded = scorer(options).load(tmp_path / "there", features.fit.levels)
    again = loaded.top(replace(features.tune.batch), "subgroup", 5)
    np.testing.assert_array_equal(again.values, ranked.values)


def test_no_title_or_document_is_encoded_twice(features, encoder, tmp_path, monkeypatch):
    scorer, options = KINDS["encoder"]
    for _ in range(2):
        features.fit.batch.texts.encoded.clear()
        fitted = scorer(options(model=encoder), 0, Workspace(Cache(tmp_path))).fit(features.fit)
        monkeypatch.delattr(Encoder, "encode", raising=False)
    assert len(fitted.vectors_) == len(features.fit.batch)


def test_a_model_is_pooled_as_it_was_trained(tmp_path):
    assert not pools_first_token(str(tmp_path))
    write_json(tmp_path / "1_Pooling" / "config.json", {"pooling_mode_cls_token": True})
    assert pools_first_token(str(tmp_path))
