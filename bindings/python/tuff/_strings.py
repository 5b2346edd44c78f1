"""Arrays of strings. As `tuff convert` does, they are stored as a local value, which is a list,
with an attribute for any other shape."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._attributes import SIZES, Attributes, shape_in
from ._elements import Kind
from ._indexing import as_slice
from ._library import encode, lib
from ._pin import Pin
from ._series import Series
from ._variable import Block, Variable, _Facts

PYTHON_TYPE = "PYTHON_TYPE"
"""An attribute of what Python wrote: "str", "bytes", or the members of a structured array."""


class ShapedStrings(Variable):
    """Without cells, the dataset has only its attributes."""

    def __init__(self, pin: Pin, name: str, shape: tuple[int, ...]) -> None:
        self._shape = shape
        super().__init__(pin, name)

    def _inquire(self) -> _Facts:
        if all(self._shape):
            return super()._inquire()._replace(shape=self._shape)
        return _Facts(np.dtype(object), Kind.LOCAL_VALUE, self._shape, 0, 0, (None, None), b"")

    @property
    def blocks(self) -> Sequence[Block]:
        """One for each string, as they are stored."""
        return Variable(self._pin, self.name).blocks if self.size else ()

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))

    def _read_into(
        self, ranges: Sequence[range], out: NDArray[Any], block: Block | None = None
    ) -> None:
        if out.size:
            texts: Any = self._pin.strings(lib.tuff_read_strings, *self._which)
            if str(self.attrs.get(PYTHON_TYPE)) == "bytes":
                texts = list(map(encode, texts))
            out[...] = np.array(texts, object).reshape(self.shape)[tuple(map(as_slice, ranges))]


def empty_strings(pin: Pin, name: str) -> ShapedStrings | None:
    """The array that a name without a variable stands for, if any."""
    shape = shape_in(Attributes(pin, name).get(SIZES))
    return ShapedStrings(pin, name, shape) if shape and not all(shape) else None


def _is_list(array: Variable | Series) -> bool:
    return array.kind is Kind.LOCAL_VALUE and array.dtype.hasobject


def _in_shape(variable: Variable) -> ShapedStrings | None:
    shape = shape_in(variable.attrs.get(SIZES)) or variable.shape
    if len(shape) == 1:  # that of an earlier step may linger
        shape = variable.shape
    fits = math.prod(shape) == variable.size
    return ShapedStrings(variable._pin, variable.name, shape) if fits else None


def shaped(array: Any, mark: str = SIZES) -> Any:
    """A variable or a series as it is, unless it is such a list and has the attribute mark."""
    if not _is_list(array) or mark not in array.attrs:
        return array
    found = [
        _in_shape(each) for each in (array.variables if isinstance(array, Series) else [array])
    ]
    variables = [variable for variable in found if variable is not None]
    if len(variables) < len(found):
        return array
    return Series(variables) if isinstance(array, Series) else variables[0]
