"""The variables and attributes of a writer."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import c_char_p, c_void_p
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._attributes import SIZES
from ._callbacks import Callbacks
from ._device import AscendingView, DeviceArray, device_array, pieces
from ._elements import (
    DTYPES,
    STRING,
    Kind,
    array_at,
    as_array,
    box_slices,
    converted,
    enclosing_shape,
    type_name,
    type_of,
)
from ._errors import check
from ._indexing import select
from ._library import Producer, decode, dims, encode, lib
from ._session import Session

# One number stands for a list of one. None marks the axis of a joined array.
Shape = Union[int, Sequence[Union[int, None]]]

_COPIED_BYTES = 1 << 20  # a larger block that C cannot use as it is, is converted piece by piece


def as_tuple(numbers: Any) -> tuple[Any, ...]:
    return tuple(numbers) if np.iterable(numbers) else (numbers,)


def as_block(data: object) -> NDArray[Any] | DeviceArray:
    """As as_array, but a large array stays on its device."""
    on_device = device_array(data)
    if on_device and on_device.size * on_device.dtype.itemsize > _COPIED_BYTES:
        return on_device
    return as_array(data)


def shape_dims(shape: tuple[int | None, ...], joined: bool) -> ctypes.Array[ctypes.c_uint64]:
    if shape.count(None) != joined:
        raise ValueError(f"a joined array has one None in its shape, and others none: {shape}")
    return dims((0 if size is None else size for size in shape), "shape")


class WritableAttributes:
    """Sets attributes from the open step on: a number, a string, or an array of either."""

    def __init__(self, session: Session, owner: str | None) -> None:
        self._session = session
        self._owner = None if owner is None else encode(owner)

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        array = as_array(value)
        self._set(name, array.ravel() if array.ndim else array)
        if array.ndim:
            self._set_sizes(f"{decode(encode(name))}.{SIZES}", array.shape, array.ndim > 1)

    def _set_sizes(self, name: str, shape: tuple[int, ...], is_needed: bool) -> None:
        """Also if it is not needed, but would otherwise tell of an earlier shape."""
        full_name = f"{decode(self._owner)}/{name}" if self._owner else name
        if is_needed or full_name in self._session.recorded_sizes:
            self._set(name, np.array(shape, np.uint64))
            self._session.recorded_sizes.add(full_name)

    def _set(self, name: str, array: NDArray[Any]) -> None:
        which, size = (self._owner, encode(name)), (array.ndim, array.size)
        number = type_of(array.dtype)
        with self._session.use() as writer:
            if number == STRING:
                texts = (c_char_p * array.size)(*map(encode, array.flat))
                check(lib.tuff_set_string_attribute(writer, *which, *size, texts))
            else:
                array = converted(array, DTYPES[number])
                check(lib.tuff_set_attribute(writer, *which, number, *size, array.ctypes.data))

    def update(self, values: Mapping[str, ArrayLike] | None = None, /, **more: ArrayLike) -> None:
        for name, value in {**(values or {}), **more}.items():
            self[name] = value

    def __repr__(self) -> str:
        return f"<tuff.WritableAttributes of {self._session.path!r}>"


class WritableVariable:
    """A variable that a writer has defined. It serves in every step."""

    def __init__(
        self,
        session: Session,
        pointer: c_void_p,
        name: str,
        kind: Kind,
        dtype: np.dtype[Any],
        shape: tuple[int | None, ...],
    ) -> None:
        self.name = name
        self.attrs = WritableAttributes(session, name)
        self._session = session
        self._pointer = pointer
        self._kind = kind
        self._dtype = dtype
        self._shape = shape

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int | None, ...]:
        """None where each block has its own length."""
        return self._shape

    def _check_ndim(self, what: str, numbers: tuple[Any, ...]) -> None:
        if len(numbers) != len(self._shape):
            raise ValueError(
                f"{self.name!r} has {len(self._shape)} dimensions, but the {what} is {numbers}"
            )

    def resize(self, shape: Shape) -> None:
        """Sets the shape from the open step on, and puts the variable in that step."""
        sizes = as_tuple(shape)
        self._check_ndim("new shape", sizes)
        joined = self._kind is Kind.JOINED_ARRAY
        given = shape_dims(sizes, joined)
        if joined and sizes.index(None) != self._shape.index(None):
            raise ValueError(f"{self.name!r} is joined as {self._shape}, not as {sizes}")
        with self._session.use():
            check(lib.tuff_set_shape(self._pointer, given), outside=IndexError)
            self._shape = sizes

    def set_fill(self, value: ArrayLike) -> None:
        """Sets what cells in no block read as, from the open step on."""
        element = converted(as_array(value).reshape(()), self._dtype)
        with self._session.use():
            check(lib.tuff_set_fill(self._pointer, element.ctypes.data))

    def put(self, data: ArrayLike | DeviceArray, start: int | Sequence[int] | None = None) -> None:
        """Adds a block, at start in a global array. Without cells it is a null block.

        Another type is converted; an integer that would change is an OverflowError.
        """
        array = as_block(data)
        if array.shape == (0,) and self._shape:  # [] is a null block in any number of dimensions
            array = np.empty((0,) * len(self._shape), array.dtype)
        self._check_ndim("block's shape", array.shape)
        if start is not None and self._kind not in (Kind.GLOBAL_ARRAY, Kind.GLOBAL_VALUE):
            raise ValueError(f"{self.name!r} is a {self._kind}, whose blocks take no start")
        corner = (0,) * array.ndim if start is None else as_tuple(start)
        self._check_ndim("start", corner)
        with self._session.use():
            if isinstance(array, DeviceArray):
                self._put_in_pieces(array, dims(corner, "start"), dims(array.shape))
            elif self._dtype.hasobject:
                check(lib.tuff_put_string(self._pointer, encode(array.item())))
            else:
                self._put_numbers(array, dims(corner, "start"))

    def _checked(self, array: Any, start: object, shape: tuple[int | None, ...]) -> Any:
        """array as this variable's type, if it fits at start in shape."""
        corner = (0,) * len(shape) if start is None else as_tuple(start)
        fits = len(shape) == len(corner) == array.ndim and all(
            size is None or 0 <= first <= size - length
            for first, length, size in zip(corner, array.shape, shape)
        )
        if array.size and not fits:
            raise IndexError(f"{self.name!r}: {array.shape} cells at {corner} are outside {shape}")
        if self._dtype.hasobject:
            encode(array.item())
            return array
        same_type = type_of(array.dtype) == type_of(self._dtype)
        if isinstance(array, DeviceArray) and not same_type:
            for box in pieces(array.whole, self._dtype.itemsize):
                converted(array[box], self._dtype)
            return array
        return array if same_type else converted(array, self._dtype)

    def _put_numbers(self, array: NDArray[Any], start: object) -> None:
        count = dims(array.shape)
        memory = enclosing_shape(array) if array.dtype == self._dtype else None
        if memory is None and array.size * self._dtype.itemsize > _COPIED_BYTES:
            self._put_in_pieces(array, start, count)
            return
        if memory is None:
            array, memory = converted(array, self._dtype), list(array.shape)
        status = lib.tuff_put_from(
            self._pointer, start, count, dims(memory), None, array.ctypes.data
        )
        check(status, outside=IndexError)

    def _put_in_pieces(
        self, array: NDArray[Any] | DeviceArray, start: object, count: object
    ) -> None:
        def produce(piece_start: Any, piece_count: Any, out: int) -> None:
            box = box_slices(piece_start, piece_count, array.ndim)
            cells = array_at(out, piece_count, array.ndim, self._dtype)
            if type_of(array.dtype) != type_of(self._dtype):
                cells[...] = converted(array[box], self._dtype)
            elif isinstance(array, DeviceArray):
                array.fetch(box, cells)
            else:
                cells[...] = array[box]

        with Callbacks() as callbacks:
            producer = callbacks.wrap(Producer, produce)
            status = lib.tuff_put_streamed(self._pointer, start, count, producer, None)
            check(status, outside=IndexError)

    def __setitem__(self, key: object, data: ArrayLike) -> None:
        """Puts one block, broadcast as NumPy would."""
        if None in self._shape:
            raise TypeError(f"{self.name!r} is a {self._kind}, whose blocks have no place: use put")
        cells = select(key, [size or 0 for size in self._shape])
        if cells.advanced:
            raise TypeError("a block is a box: it is placed by integers, slices, ... and None")
        if any(positions.step != 1 for positions in cells.ranges):
            raise ValueError("a block has no holes: the step of a slice must be 1 or -1")
        array: Any = data if device_array(data) else as_array(data)
        while len(array.shape) > len(cells.shape) and array.shape[0] == 1:
            array = array[0, ...]
        on_device = device_array(array, broadcast_to=cells.shape)
        block = (
            AscendingView(on_device, cells)
            if on_device
            else cells.ascending_view(np.broadcast_to(array, cells.shape))
        )
        self.put(block, [positions.start for positions in cells.ranges] or None)

    def __repr__(self) -> str:
        return (
            f"<tuff.WritableVariable {self.name!r}: {self._kind} {self._shape} "
            f"{type_name(self._dtype)}>"
        )
