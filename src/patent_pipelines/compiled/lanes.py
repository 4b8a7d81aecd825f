"""A row of `LANES` float32 values that stays in the processor's registers.

Numba's own loops would store a running sum to memory at every step.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import int32_t
from numba.extending import intrinsic, models, register_model

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def aligned_rows(count: int) -> np.ndarray:
    """(count, `LANES`) zeros, each row in whole cache lines."""
    flat = np.zeros((count + 1) * LANES, np.float32)
    return flat[-flat.ctypes.data % 64 // 4 :][: count * LANES].reshape(count, LANES)


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    start = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(LANES))])
    return builder.bitcast(start, _VECTOR.as_pointer())


def _everywhere(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(int32_t, LANES)(None))


@intrinsic
def load(typing: Any, rows: Any, row: Any) -> tuple:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return _LANES(rows, types.int64), generate


@intrinsic
def store(typing: Any, rows: Any, row: Any, lanes: Any) -> tuple:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=4)

    return types.void(rows, types.int64, _LANES), generate


@intrinsic
def add_scaled(typing: Any, lanes: Any, factor: Any, others: Any) -> tuple:
    """`lanes + factor * others`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors, fused = _everywhere(builder, arguments[1]), ["contract"]
        product = builder.fmul(factors, arguments[2], flags=fused)
        return builder.fadd(arguments[0], product, flags=fused)

    return _LANES(_LANES, types.float32, _LANES), generate


@intrinsic
def exceeding(typing: Any, lanes: Any, least: Any) -> tuple:
    """A bit for each lane, set where its magnitude exceeds `least`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bound = _everywhere(builder, arguments[1])
        above = builder.fcmp_ordered(">", arguments[0], bound)
        below = builder.fcmp_ordered("<", arguments[0], builder.fneg(bound))
        return builder.bitcast(builder.or_(above, below), int32_t)

    return types.uint32(_LANES, types.float32), generate


@intrinsic
def count_bits(typing: Any, mask: Any) -> tuple:
    return types.int32(types.uint32), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
