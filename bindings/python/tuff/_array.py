"""What variables, blocks and series share: they read like NumPy arrays."""

from __future__ import annotations

import abc
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._device import AscendingView, DeviceArray, device_array, pieces
from ._elements import STRING, enclosing_shape, type_of
from ._indexing import Cells, select
from ._picking import pick

if TYPE_CHECKING:
    from ._batch import Batch


class Array(abc.ABC):
    """Cells in a dataset. Nothing is read until it is indexed."""

    @property
    @abc.abstractmethod
    def shape(self) -> tuple[int, ...]: ...

    @property
    @abc.abstractmethod
    def dtype(self) -> np.dtype[Any]: ...

    @abc.abstractmethod
    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        """out has one dimension for each ascending range, and an enclosing_shape."""

    @abc.abstractmethod
    def _range(self) -> tuple[Any, Any]:
        """The stored min and max, or None twice."""

    @abc.abstractmethod
    def _neighbourhood(self) -> list[int]:
        """The shape of a box that costs little more to read than one of its cells."""

    def _shape_for(self, key: object) -> tuple[int, ...]:
        return self.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a single value has no length; read it with [()]")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        indices = range(len(self))
        if self.ndim == 1 and self.dtype.hasobject:  # C gives all of the strings, or none
            return iter(list(self[...]))
        return (self[index] for index in indices)

    def __getitem__(self, key: object) -> Any:
        return self.read(key)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("reading from a dataset always makes a copy")
        return np.asarray(self[...], dtype)

    def read(self, key: object = ..., *, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """Reads self[key] as dtype, or into out, which must have the result's shape.

        out is an array of NumPy, CuPy or PyTorch. A value that the type cannot hold is an
        OverflowError.
        """
        cells = select(key, self._shape_for(key))
        if out is None:
            return self._read_new(cells, self._checked_dtype(dtype))
        on_device = device_array(out)
        self._check_out(on_device or out, cells, dtype)
        if on_device and cells.advanced:
            on_device.store(
                on_device.whole, np.array(self._read_new(cells, on_device.dtype), order="C")
            )
        elif on_device:
            self._read_to_device(cells.ranges, AscendingView(on_device, cells))
        elif cells.advanced:
            out[...] = self._read_new(cells, out.dtype)
        else:
            self._read_anywhere(cells.ranges, cells.ascending_view(np.asarray(out)))
        return out

    def _check_out(
        self, out: NDArray[Any] | DeviceArray, cells: Cells, dtype: DTypeLike | None = None
    ) -> None:
        if not isinstance(out, (np.ndarray, DeviceArray)):
            raise TypeError(
                f"out must be a NumPy array, or one of CuPy or PyTorch, not {type(out).__name__}"
            )
        if out.shape != cells.shape:
            raise ValueError(f"out has the shape {out.shape}, but the selection {cells.shape}")
        if isinstance(out, np.ndarray) and not out.flags.writeable:
            raise ValueError("out is read-only")
        if dtype is not None and np.dtype(dtype) != out.dtype:
            raise ValueError(f"dtype is {np.dtype(dtype)}, but out holds {out.dtype}")
        self._checked_dtype(out.dtype)

    def _read_to_device(self, ranges: Sequence[range], out: DeviceArray) -> None:
        for box in pieces(out.whole, out.dtype.itemsize):
            part = [cells[cut] for cells, cut in zip(ranges, box)]
            piece = np.empty([len(cells) for cells in part], out.dtype)
            self._read_into(part, piece)
            if piece.size:
                out.store(box, piece)

    def _add_to(self, batch: Batch, ranges: Sequence[range], out: NDArray[Any]) -> None:
        """As _read_into, but it may leave the work to the batch."""
        self._read_into(ranges, out)

    def _read_later(
        self, batch: Batch, key: object, out: NDArray[Any] | None = None
    ) -> Callable[[], Any]:
        """As read. What it returns gives the result, once the batch has run."""
        cells = select(key, self._shape_for(key))
        if not cells.advanced and out is None:
            result = np.empty(cells.count, self.dtype)
            self._add_to(batch, cells.ranges, result)
            return lambda: result[cells.finish]
        if not cells.advanced and isinstance(out, np.ndarray):
            self._check_out(out, cells)
            view = cells.ascending_view(np.asarray(out))
            if enclosing_shape(view) is not None:
                self._add_to(batch, cells.ranges, view)
                return lambda: out
        return lambda: self.read(key, out=out)

    def _read_new(self, cells: Cells, dtype: np.dtype[Any]) -> Any:
        if cells.points:
            return pick(self, cells.ranges, cells.points, dtype)[cells.finish]
        result = np.empty(cells.count, dtype)
        if all(cells.shape) or not cells.advanced:
            self._read_anywhere(cells.ranges, result)
        return result[cells.finish]

    def _checked_dtype(self, dtype: DTypeLike | None) -> np.dtype[Any]:
        if dtype is None:
            return self.dtype
        if type_of(self.dtype) == STRING:
            if np.dtype(dtype) != self.dtype:
                raise TypeError(f"strings are read as objects, not as {np.dtype(dtype)}")
        elif type_of(dtype) == STRING:
            raise TypeError(f"numbers cannot be read as {np.dtype(dtype)}")
        return np.dtype(dtype)

    def _read_anywhere(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        if enclosing_shape(out) is not None:
            self._read_into(ranges, out)
        else:
            cells = np.empty(out.shape, out.dtype.newbyteorder("="))
            self._read_into(ranges, cells)
            out[...] = cells

    def min(self, **reduction: Any) -> Any:
        """The least value in the blocks, NaN aside, or None. It reads no data.

        With NumPy's arguments, as np.min passes them, it is NumPy's minimum of all the cells.
        """
        return np.min(self[...], **reduction) if reduction else self._range()[0]

    def max(self, **reduction: Any) -> Any:
        """As min, for the greatest value."""
        return np.max(self[...], **reduction) if reduction else self._range()[1]
