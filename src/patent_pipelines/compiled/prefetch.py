"""A hint to the processor, for loops that jump about in arrays larger than its caches."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic


@intrinsic
def prefetch(typing: Any, array: Any, position: Any) -> tuple:
    """Start to load element `position` of a contiguous array. No position can cause a fault."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        hint = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, int32_t(0), int32_t(3), int32_t(1)])  # Read, keep, data.

    return types.void(array, types.int64), generate
