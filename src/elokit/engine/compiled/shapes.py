"""Columns that are known when compiling, so that the one loop becomes a tight one for regular games.

Offsets that rise evenly unroll the loops over sides and seats, and an empty column takes its branches away.
`prefetch` gets its compiled form here too. Importing this module imports numba.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, intrinsic, models, overload, register_model, typeof_impl, unbox

from elokit.engine.loop import prefetch
from elokit.model.arrays import Ints

# Kernels allocate nothing, so reference counting is off; with it, passing tuples of arrays costs threefold.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = {"forceinline": True, "_nrt": False}


@dataclass(frozen=True)
class EvenOffsets:
    """The column 0, step, 2 * step, ... With a step of 0 it stands for an empty column."""

    step: int


class EvenOffsetsType(types.Dummy):  # type: ignore[misc]
    def __init__(self, step: int) -> None:
        self.step = step
        super().__init__(f"EvenOffsets({step})")


def _length(column: Any) -> Callable[..., int] | None:
    if not isinstance(column, EvenOffsetsType):
        return None
    length = min(column.step, 1)  # Kernels ask only whether a column is empty.
    return lambda column: length


def _item(column: Any, index: Any) -> Callable[..., int] | None:
    if not isinstance(column, EvenOffsetsType):
        return None
    step = column.step
    return (lambda column, index: index * step) if step else (lambda column, index: 0)


def _set_item(column: Any, index: Any, value: Any) -> Callable[..., None] | None:
    return (lambda column, index, value: None) if isinstance(column, EvenOffsetsType) else None


@intrinsic  # type: ignore[untyped-decorator]
def _fetch(typing: Any, rows: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        width = builder.extract_value(array.strides, 0)
        start = builder.mul(context.cast(builder, arguments[1], row, types.intp), width)
        data = builder.bitcast(array.data, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for offset in (0, 64, 112):  # A row spans up to three cache lines.
            address = builder.gep(data, [builder.add(start, start.type(offset))])
            builder.call(instruction, [address, *map(cgutils.int32_t, (0, 3, 1))])
        return context.get_dummy_value()

    return types.none(rows, row), generate


overload(prefetch, jit_options=_INLINED, strict=False)(lambda rows, row: lambda rows, row: _fetch(rows, row))
typeof_impl.register(EvenOffsets)(lambda value, context: EvenOffsetsType(value.step))
register_model(EvenOffsetsType)(models.OpaqueModel)
unbox(EvenOffsetsType)(lambda kind, value, context: NativeValue(context.context.get_dummy_value()))
overload(len, jit_options=_INLINED, strict=False)(_length)
overload(operator.getitem, jit_options=_INLINED, strict=False)(_item)
overload(operator.setitem, jit_options=_INLINED, strict=False)(_set_item)


def shaped(columns: Any) -> Any:
    """A named tuple, or one column, with each empty array made known."""
    if isinstance(columns, tuple):
        return type(columns)(*map(shaped, columns)) if hasattr(columns, "_fields") else columns
    return EvenOffsets(0) if isinstance(columns, np.ndarray) and not len(columns) else columns


def shaped_offsets(starts: Ints, *, step: int | None = None) -> Ints | EvenOffsets:
    """Offsets as `EvenOffsets` if they are, which the caller may know already."""
    if step is None and (np.diff(starts) == starts[1]).all():
        step = int(starts[1])
    return starts if step is None else EvenOffsets(step)
