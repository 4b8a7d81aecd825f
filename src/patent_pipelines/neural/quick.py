"""A faster copy of a frozen encoder of BERT's kind, for x86 processors.

Its products are in 8-bit integers, with a scale for each token and each output. They are exact,
so no other text of a batch changes a result.
"""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from patent_pipelines.compiled.kernel import fast_kernel, inlined
from patent_pipelines.neural.device import on_gpu

_ZERO = 128


def can_quicken() -> bool:
    has_avx2 = bool(torch.cpu.get_capabilities().get("avx2"))
    return has_avx2 and torch.backends.mkldnn.is_available() and not on_gpu()


def largest_weight() -> int:
    """Without VNNI, a sum of two products must fit 16 bits."""
    return 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63


def quickened(model: Any) -> Any:
    """It shares the weights that it does not replace."""
    quick = deepcopy(model, {id(weight): weight for weight in model.parameters()})
    for parent in list(quick.encoder.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear):
                setattr(parent, name, _IntegerLinear(layer))
    if model.dtype == torch.bfloat16:
        quick.config._attn_implementation = __name__
    return quick


class _IntegerLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights = layer.weight.float()
        self.scales = weights.abs().amax(dim=1).clamp(min=1e-12) / largest_weight()
        whole = (weights / self.scales[:, None]).round().to(torch.int8)
        self.packed, self.bias = torch.ops.onednn.qlinear_prepack(whole, None), layer.bias
        self.zeros = torch.zeros(len(weights), dtype=torch.long)

    def forward(self, given: Tensor) -> Tensor:
        bits = given.flatten(0, -2).view(torch.int16 if given.itemsize == 2 else torch.int32)
        whole, scales = map(torch.from_numpy, _in_bytes(bits.numpy()))
        weights = self.packed, self.scales, self.zeros
        found = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, *weights, None, 1.0, 0, given.dtype, "none", [], ""
        )
        torch.addcmul(self.bias, found, scales.to(given.dtype), out=found)
        return found.view(*given.shape[:-1], -1)


def _attention(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scaling: float, **__: Any
) -> tuple[Tensor, None]:
    """For short texts, in half the time of torch's own."""
    scores = query @ key.mT
    bits = scores.view(torch.int16).flatten(1, 2).numpy()
    _softmax(bits, mask.flatten(1).numpy(), np.float32(scaling / np.log(2)))
    return (scores @ value).transpose(1, 2), None


AttentionInterface.register(__name__, _attention)


@fast_kernel
def _in_bytes(bits: np.ndarray) -> tuple:
    """From the bits of float32 or bfloat16 rows."""
    whole, scales = np.empty(bits.shape, np.uint8), np.empty((len(bits), 1), np.float32)
    shift = 32 - 8 * bits.itemsize
    for row in range(len(bits)):
        most = np.int32(1 << 28)  # Magnitudes are ordered as their bits are.
        for column in range(bits.shape[1]):
            most = max(most, np.int32(np.int32(bits[row, column] << shift) & 0x7FFFFFFF))
        scales[row, 0] = _as_float(most) / np.float32(127)
        factor = np.float32(127) / _as_float(most)
        for column in range(bits.shape[1]):
            value = _as_float(bits[row, column] << shift) * factor
            whole[row, column] = np.int32(value + np.float32(_ZERO + 0.5))
    return whole, scales


@fast_kernel
def _softmax(scores: np.ndarray, masks: np.ndarray, scale: np.float32) -> None:
    """In place, to the base 2, over the unmasked of (texts, rows, tokens) bfloat16 bits."""
    powers, length = np.empty(scores.shape[2], np.float32), scores.shape[2]
    for text, mask in enumerate(masks):
        hidden = np.flatnonzero(~mask)
        for number in range(scores.shape[1]):
            row, most, total = scores[text, number], np.int32(-(1 << 15)), np.float32(0)
            for place in hidden:
                row[place] = -(1 << 7) - 1  # The least number.
            for token in range(length):
                most = max(most, _ordered(row[token]))
            top = _as_float(_ordered(most) << 16)
            for token in range(length):
                powers[token] = _two_to((_as_float(np.int32(row[token]) << 16) - top) * scale)
                total += powers[token]
            share = np.float32(1) / total
            for token in range(length):
                row[token] = (np.float32(powers[token] * share).view(np.int32) + 0x8000) >> 16


@inlined
def _as_float(bits: int) -> np.float32:
    return np.int32(bits).view(np.float32)


@inlined
def _ordered(bits: int) -> np.int32:
    """Between a bfloat16's bits and an integer of the same order, either way."""
    return np.int32(bits ^ (bits >> 15 & 0x7FFF))


@fast_kernel
def _two_to(power: np.float32) -> np.float32:
    """To one part in 10,000, by a cubic between whole powers. Unlike `exp`, it runs in SIMD."""
    power = max(power, np.float32(-60))
    whole = np.floor(power)
    rest = power - whole
    cubic = rest * (np.float32(0.69583) + rest * (np.float32(0.22607) + rest * np.float32(0.07802)))
    return (np.float32(1) + cubic) * _as_float(np.int32(whole) + 127 << 23)
