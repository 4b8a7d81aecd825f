"""These need no fixture, so `pytest --noconftest` runs them where Kedro is not installed."""

import pytest
import torch

from benchmarks.lightxml import synthetic_syllabus
from benchmarks.synthetic_models import write_encoder
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.lessons import FineTuningLesson
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.neural.training import Plan, train
from patent_pipelines.progress import recording

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def losses(folder, replayed):
    syllabus = synthetic_syllabus(256)
    syllabus.texts[::2] = [text[:100] for text in syllabus.texts[::2]]
    encoder = Encoder.fetch(str(folder), 128)
    options = LightXMLOptions(
        batch_size=16, dropout=0, head_learning_rate=1e-3, cuda_graphs=replayed
    )
    torch.manual_seed(0)
    lesson, curve = FineTuningLesson(syllabus, encoder, options, None), []
    with recording(lambda _, __, values: curve.extend(values.values())):
        train(lesson, Plan("test", 4, 0, decay=True, average_from=2))
    return curve


def test_replayed_steps_learn_what_eager_ones_do(tmp_path):
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    folder = write_encoder(tmp_path, [f"w{n}" for n in range(60_000)], num_hidden_layers=2, **sizes)
    eager = losses(folder, replayed=False)
    assert eager[-1] < eager[0] / 2
    assert losses(folder, replayed=True) == pytest.approx(eager, rel=0.05)
