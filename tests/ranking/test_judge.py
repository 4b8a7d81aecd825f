import numpy as np
import pytest
from scipy.special import expit

from patent_pipelines.ranking.automatic import REFERRED, TrackRecord
from patent_pipelines.ranking.judge import coherent
from patent_pipelines.ranking.network import Network
from patent_pipelines.ranking.novelty import Novelty
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scores import Scores
from tests.builders import codes


def test_the_network_learns_an_interaction_with_true_probabilities():
    random = np.random.default_rng(0)
    features = np.float32(random.normal(5, 3, (20_000, 4)))
    features[:, 3] = 7
    chances = np.where((features[:, 0] > 5) ^ (features[:, 1] > 5), 0.7, 0.1)
    network = Network()
    network.train(features, random.random(20_000) < chances, 1000)
    found = expit(network.log_odds(features))
    assert np.abs(found - chances).mean() < 0.16  # Without the hidden layer, it is 0.3.
    features[:, 3] = 1000
    assert expit(network.log_odds(features)) == pytest.approx(found)


def test_a_likely_subgroup_raises_its_group_and_subclass():
    scheme = Scheme.empty("ipc").including(codes([["A01B1/02", "B60L3/04"]]))
    levels = {
        "subclass": (["A01B", "B60L"], [0.6, 0.2]),
        "group": (["A01B1/00", "B60L3/00"], [0.5, 0.3]),
        "subgroup": (["B60L3/04", "A01B1/02"], [0.7, 0.1]),
    }
    chances = {
        level: Scores(scheme.numbers(level, symbols)[None], np.array([values]))
        for level, (symbols, values) in levels.items()
    }
    raised = coherent(chances, scheme)
    assert [each.values[0].tolist() for each in raised.values()] == [
        [0.7, 0.6],
        [0.7, 0.5],
        [0.7, 0.1],
    ]
    assert raised["subclass"].labels[0, 0] == scheme.numbers("subclass", ["B60L"])


@pytest.mark.parametrize("boast", [0, 0.1])
def test_each_level_meets_the_precision_on_new_documents_even_if_probabilities_boast(boast):
    random = np.random.default_rng(0)
    chances = -np.sort(-(random.random((2, 2, 20_000)) ** 0.5), axis=1)
    right = random.random(chances.shape) < chances - boast
    chosen = TrackRecord().fit(chances[0], right[0]).deepest(chances[1], 0.85)
    for level in range(2):
        assert 0.84 < right[1, level, chosen == level].mean() < 0.91
    assert (chosen == REFERRED).any()


def test_a_handful_of_right_answers_proves_no_precision():
    record = TrackRecord().fit(np.full((1, 5), 0.99), np.ones((1, 5), bool))
    assert record.deepest(np.array([[1.0]]), 0.9).tolist() == [REFERRED]


def test_a_document_is_compared_with_others_of_its_length():
    random = np.random.default_rng(0)
    lengths = random.uniform(1, 6, 3000)
    traits = np.column_stack([lengths, 0.9 - lengths / 10 + random.normal(0, 0.03, 3000)])
    novelty = Novelty().fit(traits)
    assert novelty.judge(traits, 0.5)[0].mean() == pytest.approx(0.03, abs=0.005)
    assert [(novelty.judge(traits, best)[1] < 1).mean() for best in (0.5, 1)] == pytest.approx(
        [0.03, 0.2], abs=0.005
    )
    unfamiliar, trust = novelty.judge(np.array([[5.5, 0.36], [1.5, 0.36]]), 0.9)
    assert unfamiliar.tolist() == [False, True] and trust[0] > 0.95 and trust[1] < 0.01
