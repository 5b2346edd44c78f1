"""Arrays of strings, which `tuff convert` stores as a list with an attribute for their shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._elements import Kind
from .._indexing import as_slice
from .._library import lib
from .._pin import Pin
from .._series import Series
from .._variable import Block, Variable, _Facts

SIZES = "DIMENSION_SIZES"


def shape_in(sizes: Any) -> tuple[int, ...] | None:
    """The shape that a value of that attribute gives."""
    fits = isinstance(sizes, np.ndarray) and sizes.dtype == np.uint64 and sizes.size
    return tuple(sizes.tolist()) if fits else None


class ShapedStrings(Variable):
    """Without cells, the dataset has only its attributes."""

    def __init__(self, pin: Pin, name: str, shape: tuple[int, ...]) -> None:
        self._shape = shape
        super().__init__(pin, name)

    def _inquire(self) -> _Facts:
        if all(self._shape):
            return super()._inquire()._replace(shape=self._shape)
        return _Facts(np.dtype(object), Kind.LOCAL_VALUE, self._shape, 0, 0, (None, None), b"")

    def _read_into(
        self, ranges: Sequence[range], out: NDArray[Any], block: Block | None = None
    ) -> None:
        if out.size:
            texts = self._current().strings(
                lib.tuff_read_strings, *self._which, step=self._pin.step
            )
            out[...] = np.array(texts, object).reshape(self.shape)[tuple(map(as_slice, ranges))]


def shaped(array: Variable | Series) -> Variable | Series:
    """array, unless it is such a list."""
    if array.kind is not Kind.LOCAL_VALUE or not array.dtype.hasobject or SIZES not in array.attrs:
        return array
    variables = []
    for variable in array.variables if isinstance(array, Series) else [array]:
        shape = shape_in(variable.attrs.get(SIZES))
        if not shape or math.prod(shape) != variable.size:
            return array
        variables.append(ShapedStrings(variable._pin, variable.name, shape))
    return Series(variables) if isinstance(array, Series) else variables[0]
