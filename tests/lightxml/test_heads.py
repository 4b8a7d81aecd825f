from copy import deepcopy

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits
from torch.nn.functional import binary_cross_entropy_with_logits as bce

from patent_pipelines.lightxml.heads import Head, Heads, RankHead
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.lightxml.syllabus import inverse_frequencies
from patent_pipelines.neural.device import inferring, on_threads
from tests.builders import sparse

LAYOUT = np.array([[10, 11, 12], [13, 14, -1], [15, 16, 17], [18, 19, -1]])


@pytest.fixture
def head():
    torch.manual_seed(0)
    return RankHead(LAYOUT, 6, LightXMLOptions(clusters_recalled=2, hidden=4))


def test_a_true_label_outside_the_recalled_clusters_replaces_a_negative(head):
    scores = torch.tensor([[0.9, 0.8, 0.1, 0.2]] * 2)
    positives = torch.from_numpy(head.slots(np.array([[11, -1], [14, 18]])))
    slots, counts = head.candidates(scores, positives)
    chosen = [sorted(LAYOUT.ravel()[own[kept]]) for own, kept in zip(slots, counts, strict=True)]
    assert chosen == [[10, 11, 12, 13, 14], [10, 11, 12, 14, 18]]


def test_the_loss_is_that_of_a_loop_over_documents(head):
    vectors, truths = torch.randn(3, 6), [[0, 7], [9], []]
    logits, recall = head.embeddings(head.bottleneck(vectors)), head.first(vectors)
    clusters, scores, marks = torch.zeros(2, 4), [], []
    for row, truth in enumerate(truths[:2]):
        clusters[row, [slot // 3 for slot in truth]] = 1
        best = (recall[row].sigmoid() + clusters[row]).topk(2).indices.tolist()
        slots = [slot for slot in range(12) if slot // 3 in best and LAYOUT.ravel()[slot] >= 0]
        scores.append(logits[row, slots])
        marks += [float(slot in truth) for slot in slots]
    expected = bce(recall[:2], clusters) + bce(torch.cat(scores), torch.tensor(marks))
    positives = torch.tensor([[0, 7], [9, -1], [-1, -1]])
    assert head.loss(vectors, positives).item() == pytest.approx(expected.item())


def test_a_score_is_the_clusters_chance_times_the_labels(head):
    vector = torch.randn(1, 6)
    clusters = head.first(vector).sigmoid()[0]
    labels = head.embeddings(head.bottleneck(vector)).sigmoid().view(4, 3)
    recalled = clusters >= clusters.topk(2).values[-1]
    expected = labels * (clusters * recalled)[:, None] * torch.from_numpy(LAYOUT >= 0)
    assert torch.allclose(head(vector)[0], expected.flatten())


def test_an_unlabelled_document_is_not_a_negative():
    head, vectors, positives = Head(np.arange(3), 6), torch.randn(2, 6), torch.tensor([[1], [-1]])
    expected = bce(head.first(vectors[0]), torch.tensor([0.0, 1, 0]))
    assert head.loss(vectors, positives).item() == pytest.approx(expected.item())


def test_oversampling_draws_each_label_equally_often():
    targets = sparse([[1, 0]] * 4 + [[0, 1]])
    assert inverse_frequencies(targets) @ targets == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("documents", [1, 5])
def test_a_few_documents_get_the_same_bits_in_any_process(tmp_path, documents):
    """A worker has a copy of the heads, and other libraries that limit OpenMP."""
    torch.manual_seed(0)
    layouts = {"subclass": np.arange(13), "group": np.arange(26), "subgroup": np.arange(27)}
    Heads(layouts, 256, LightXMLOptions()).save(tmp_path / "heads")
    loaded = Heads.load(tmp_path / "heads", LightXMLOptions())
    batches = torch.randn(20, documents, 256).half().numpy()

    def answers(heads):
        with inferring():
            found = [heads.probabilities(each, level) for each in batches for level in layouts]
        return torch.cat(found, dim=1)

    expected = answers(loaded)
    assert torch.equal(answers(deepcopy(loaded)), expected)
    with on_threads(2), threadpool_limits(1, "openmp"):
        assert torch.equal(answers(loaded), expected)
