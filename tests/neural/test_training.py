import numpy as np
import pytest
import torch

from patent_pipelines.errors import ParameterError
from patent_pipelines.neural import training
from patent_pipelines.neural.batches import training_batches
from patent_pipelines.neural.device import on_threads
from patent_pipelines.neural.training import Lesson, Plan, train
from patent_pipelines.progress import recording


class Line(Lesson):
    """Four steps an epoch. It notes its weights whenever it is used."""

    def __init__(self, scores=(), stop_after=None, rate=0.1):
        torch.manual_seed(0)
        self.model = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(3, 1))
        self.rates, self.points = [(self.model, rate)], torch.randn(16, 3)
        self.scores, self.stop_after, self.stepped, self.judged = iter(scores), stop_after, [], []

    @property
    def weights(self):
        return self.model[1].weight.detach().cpu().clone()

    def batches(self, random):
        return random.permutation(16).reshape(4, 4)

    def inputs(self, rows):
        if len(self.stepped) == self.stop_after:
            raise KeyboardInterrupt
        self.stepped.append(self.weights)
        return (self.points[rows],)

    def loss(self, points):
        return (self.model(points)[:, 0] - points.sum(dim=1)).square().mean()

    def validate(self):
        self.judged.append(self.weights)
        return {"score": next(self.scores, 0.0)}


def test_the_best_epoch_is_kept_and_the_curves_are_recorded():
    lesson, points = Line(scores=[0.1, 0.5, 0.2]), []
    with recording(lambda *point: points.append(point)):
        assert train(lesson, Plan("line", 3, 0)) == 2
    assert torch.equal(lesson.weights, lesson.judged[1])
    losses = [values["loss"] for _, _, values in points if "loss" in values]
    assert len(losses) == 3 and losses[2] < losses[0]
    assert ("line", 8, {"score": 0.5}) in points


def test_the_mean_of_the_weights_is_judged_while_training_goes_on_from_the_last():
    plain, averaged = Line(), Line()
    train(plain, Plan("line", 4, 0))
    train(averaged, Plan("line", 4, 0, average_from=2))
    assert torch.equal(torch.stack(plain.stepped), torch.stack(averaged.stepped))
    assert torch.allclose(averaged.weights, torch.stack(plain.judged[1:]).mean(dim=0))


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU draws other dropout masks")
@pytest.mark.parametrize("stop_after", [3, 4, 10])
def test_an_interrupted_training_ends_as_a_whole_one_does(tmp_path, monkeypatch, stop_after):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    plan, whole, resumed, again = Plan("line", 3, 0, True, 2), Line(), Line(), Line()
    train(whole, plan)
    with pytest.raises(KeyboardInterrupt):
        train(Line(stop_after=stop_after), plan, tmp_path / "checkpoint")
    for lesson, steps in ((resumed, 12 - stop_after), (again, 0)):
        train(lesson, plan, tmp_path / "checkpoint")
        assert len(lesson.stepped) == steps
        assert torch.equal(lesson.weights, whole.weights)


def test_divergence_is_an_error_not_a_model():
    with pytest.raises(ParameterError, match="diverged"):
        train(Line(rate=1e30), Plan("line", 3, 0))


def test_batches_hold_every_row_and_like_lengths():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 128, 1000)
    batches = training_batches(np.arange(1000), lengths, 16, random)
    assert set(batches.ravel()) == set(range(1000)) and batches.shape == (63, 16)
    assert np.ptp(lengths[batches], axis=1).mean() < 8


def test_a_checkpoint_of_other_steps_is_not_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    train(Line(), Plan("line", 3, 0), tmp_path / "checkpoint")
    train(lesson := Line(), Plan("line", 2, 0), tmp_path / "checkpoint")
    assert len(lesson.stepped) == 8


def test_the_machines_cores_change_no_weight():
    """Each thread sums its own part of a layer norm's gradient."""
    found = []
    for cores in (1, 3):
        lesson = Line()
        lesson.model.insert(0, torch.nn.LayerNorm(3))
        lesson.model[1], lesson.model[2] = lesson.model[2], lesson.model[1]
        lesson.threads = 2
        with on_threads(cores):
            train(lesson, Plan("line", 10, 0))
            assert torch.cuda.is_available() or torch.get_num_threads() == cores
        found.append(torch.nn.utils.parameters_to_vector(lesson.model.parameters()))
    assert torch.equal(*found)
