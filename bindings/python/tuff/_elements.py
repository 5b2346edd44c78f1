"""NumPy's types and memory layouts in tuff's terms."""

from __future__ import annotations

import ctypes
import enum
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._device import device_array
from ._errors import check
from ._library import lib

STRING = 14

DTYPES: dict[int, np.dtype[Any]] = {
    number: np.dtype(name)
    for number, name in enumerate(
        (
            *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
            *("float32", "float64", "longdouble", "complex64", "complex128"),
            *("object", "S1", "bool", "float16"),
        ),
        start=1,
    )
}
# Where long double is double, the lower number wins.
_TYPES = {dtype: number for number, dtype in reversed(DTYPES.items())}


class Kind(str, enum.Enum):
    """The kinds of variable, in the order of tuff_kind. Each equals its name in lower case."""

    GLOBAL_ARRAY = "global_array"
    LOCAL_ARRAY = "local_array"
    JOINED_ARRAY = "joined_array"
    GLOBAL_VALUE = "global_value"
    LOCAL_VALUE = "local_value"

    def __str__(self) -> str:
        return self.value


KINDS = dict(enumerate(Kind, start=1))


def type_of(dtype: DTypeLike) -> int:
    """The tuff_type of dtype, in either byte order."""
    dtype = np.dtype(dtype)
    if dtype.kind in "UT" or (dtype.kind == "S" and dtype.itemsize != 1):
        return STRING
    number = _TYPES.get(dtype.newbyteorder("="))
    if number is None:
        raise TypeError(f"tuff has no type for {dtype}")
    return number


def type_name(dtype: np.dtype[Any]) -> str:
    if dtype.names:
        return str(dtype)
    return {"O": "string", "S": "char"}.get(dtype.kind, dtype.name)


def as_array(data: object) -> NDArray[Any]:
    """As np.asarray, but lists of integers stay exact, and strings whole."""
    if on_device := device_array(data):
        return on_device[on_device.whole]
    if np.ma.is_masked(data):
        raise TypeError("tuff stores no mask: put array.filled(value)")
    array = np.asarray(data)
    if array.dtype.kind != "O" and (hasattr(data, "dtype") or array.dtype.kind not in "fSU"):
        return array
    objects = np.asarray(data, dtype=object)
    if array.size and all(isinstance(item, (int, np.integer)) for item in objects.flat):
        numbers = [int(item) for item in objects.flat]
        limits = np.iinfo(np.int64 if max(numbers) < 2**63 else np.uint64)
        if min(numbers) < limits.min or max(numbers) > limits.max:
            raise OverflowError(f"no 64-bit integer type holds {min(numbers)} to {max(numbers)}")
        return np.array(numbers, limits.dtype).reshape(array.shape)
    if array.dtype.kind == "f":
        return array
    for item in objects.flat:
        if not isinstance(item, (str, bytes)):
            raise TypeError(f"expected only numbers or only strings, not {type(item).__name__}")
    return objects


def converted(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """array in C order as dtype, by tuff's rules: NumPy's would wrap or truncate integers."""
    source, target = type_of(array.dtype), type_of(dtype)
    if STRING in (source, target):
        raise TypeError("strings and numbers do not convert to each other")
    array = np.require(array, DTYPES[source], ["C", "ALIGNED"])
    if source == target:
        return array
    result = np.empty(array.shape, dtype)
    check(lib.tuff_convert(source, array.ctypes.data, target, result.ctypes.data, array.size))
    return result


def enclosing_shape(array: NDArray[Any]) -> list[int] | None:
    """The shape of a C array in whose corner array lies; None if C cannot use its memory."""
    if not (array.dtype.isnative and array.flags.aligned):
        return None
    shape = list(array.shape)
    if array.flags.c_contiguous:
        return shape
    stride = array.itemsize
    for axis in reversed(range(array.ndim)):
        actual = array.strides[axis]
        if shape[axis] > 1 and actual != stride:
            if axis == array.ndim - 1 or actual < stride:
                return None
            shape[axis + 1], rest = divmod(actual, stride // shape[axis + 1])
            if rest:
                return None
            stride = actual
        stride *= shape[axis]
    return shape


def array_at(address: int, count: Any, ndim: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A view of the cells of a box that C hands to a callback."""
    shape = count[:ndim] if ndim else ()
    memory: Any = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
    return np.frombuffer(memory, dtype).reshape(shape)


def box_slices(start: Any, count: Any, ndim: int) -> tuple[slice, ...]:
    """The index of a box that C gives as two arrays."""
    return tuple(slice(start[d], start[d] + count[d]) for d in range(ndim))
