import numpy as np
import pytest
import torch

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.lightxml import encoder as encoders
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.options import MULTILINGUAL_ENCODER
from patent_pipelines.neural import quick
from tests.builders import PLOUGH, ROTOR, pretrained

pytestmark = pytest.mark.skipif(not quick.can_quicken(), reason="it needs an x86 processor")
TEXTS = [PLOUGH, ROTOR, "Pompe", "A cell with a lithium anode. " * 30, "A gear", PLOUGH * 2]


def test_attention_equals_torchs_on_padded_texts():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 2, 4, 21, 32).bfloat16()
    mask = (torch.arange(21) < torch.tensor([[21], [5]]))[:, None, None]
    mask[..., 2] = False  # A text may hold the padding token.
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, mask)
    found, _ = quick._attention(None, query, key, value, mask, 32**-0.5)
    torch.testing.assert_close(found.transpose(1, 2), expected, atol=0.03, rtol=0.02)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_integers_hardly_move_a_vector_and_other_texts_not_at_all(precision, monkeypatch, tmp_path):
    if precision not in (torch.float32, encoders.precision()):
        pytest.skip("this processor lacks bfloat16")
    monkeypatch.setattr(encoders, "precision", lambda: precision)
    exact, fast = (
        Encoder.fetch(pretrained(MULTILINGUAL_ENCODER), 128).freeze(each) for each in (True, False)
    )
    expected, found = (each.vectors(TEXTS, NO_CACHE).astype(float) for each in (exact, fast))
    assert 1e-3 < np.mean((found - expected) ** 2) / expected.var(axis=0).mean() < 0.03
    fast.save(tmp_path)
    loaded = Encoder.load(tmp_path / fast.fingerprint, 128)
    alone = np.vstack([loaded.vectors([text], NO_CACHE) for text in TEXTS])
    np.testing.assert_allclose(alone, found, atol=0 if precision == torch.bfloat16 else 0.1)


def test_an_encoder_with_a_huge_activation_stays_exact(encoder):
    spiked = Encoder.fetch(encoder, 128)
    first = spiked.model.encoder.layer[0]
    first.intermediate.dense.bias.data[0], first.output.dense.weight.data[:, 0] = 1e4, 0
    first.output.dense.weight.data *= 50
    assert not spiked.freeze().model.config.patent_integers
    assert Encoder.fetch(encoder, 128).freeze().model.config.patent_integers
