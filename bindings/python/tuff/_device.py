"""CuPy's and PyTorch's arrays, whose cells their own library copies to and from the host.

So any device and any strides will do, and a copy follows the work on the current stream.
"""

from __future__ import annotations

import abc
import math
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._indexing import Cells

Slices = tuple[slice, ...]

_PIECE_BYTES = 8 << 20


def pieces(box: Slices, itemsize: int) -> Iterator[Slices]:
    """Cuts a box into parts of a few MiB, in C order."""
    lengths = [each.stop - each.start for each in box]
    if math.prod(lengths) * itemsize <= _PIECE_BYTES:
        yield box
        return
    axis = next(axis for axis, length in enumerate(lengths) if length > 1)
    start, stop = box[axis].start, box[axis].stop
    for half in slice(start, (start + stop) // 2), slice((start + stop) // 2, stop):
        yield from pieces((*box[:axis], half, *box[axis + 1 :]), itemsize)


class DeviceArray(abc.ABC):
    """Boxes are slices with a start and a stop, and the host's side has this array's type."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.shape = shape
        self.dtype = dtype
        self.ndim = len(shape)
        self.size = math.prod(shape)
        self.whole: Slices = tuple(slice(0, length) for length in shape)

    @abc.abstractmethod
    def fetch(self, box: Slices, out: NDArray[Any]) -> None:
        """out is in C order."""

    @abc.abstractmethod
    def store(self, box: Slices, cells: NDArray[Any]) -> None:
        """cells is in C order, and is free again afterwards."""

    def __getitem__(self, box: Slices) -> NDArray[Any]:
        cells = np.empty([each.stop - each.start for each in box], self.dtype)
        if cells.size:
            self.fetch(box, cells)
        return cells


class _CuPyArray(DeviceArray):
    def __init__(self, array: Any) -> None:
        super().__init__(array.shape, array.dtype)
        self._array = array

    # Each device has its own current stream.
    def fetch(self, box: Slices, out: NDArray[Any]) -> None:
        with self._array.device:
            self._array[box].get(out=out)

    def store(self, box: Slices, cells: NDArray[Any]) -> None:
        cupy = sys.modules["cupy"]
        with self._array.device:
            place = self._array[box]
            dense = place if place.flags.c_contiguous else cupy.empty(place.shape, place.dtype)
            dense.set(cells)
            if dense is not place:
                place[...] = dense
            cupy.cuda.get_current_stream().synchronize()


class _Tensor(DeviceArray):
    def __init__(self, tensor: Any) -> None:
        name = str(tensor.dtype).removeprefix("torch.")
        if name != "bool" and not hasattr(np, name):  # NumPy before 2.0 has no np.bool
            raise TypeError(f"tuff has no type for {tensor.dtype}")
        super().__init__(tuple(tensor.shape), np.dtype(name))
        self._tensor = tensor.detach()

    def fetch(self, box: Slices, out: NDArray[Any]) -> None:
        sys.modules["torch"].from_numpy(out).copy_(self._tensor[box])

    def store(self, box: Slices, cells: NDArray[Any]) -> None:
        self._tensor[box].copy_(sys.modules["torch"].from_numpy(cells))


class AscendingView(DeviceArray):
    """As Cells.ascending_view. The host does the turning, since tensors cannot step backwards."""

    def __init__(self, result: DeviceArray, cells: Cells) -> None:
        super().__init__(cells.count, result.dtype)
        self._result = result
        self._finish = [item for item in cells.finish if item is not Ellipsis]

    def _box_in_result(self, box: Slices) -> Slices:
        axes = zip(box, self.shape)
        place = []
        for item in self._finish:
            own, length = (slice(0, 1), 1) if item is None else next(axes)
            if isinstance(item, slice) and item.step < 0:
                place.append(slice(length - own.stop, length - own.start))
            elif not isinstance(item, int):
                place.append(own)
        return tuple(place)

    def fetch(self, box: Slices, out: NDArray[Any]) -> None:
        turned = out[(*self._finish, ...)]
        if _is_plain(turned):
            self._result.fetch(self._box_in_result(box), turned)
        else:
            turned[...] = self._result[self._box_in_result(box)]

    def store(self, box: Slices, cells: NDArray[Any]) -> None:
        turned = cells[(*self._finish, ...)]
        self._result.store(self._box_in_result(box), turned if _is_plain(turned) else turned.copy())


def _is_plain(array: NDArray[Any]) -> bool:
    """NumPy's flag overlooks a negative stride along a length of 1, and PyTorch does not."""
    return array.flags.c_contiguous and min(array.strides, default=0) >= 0


def device_array(data: object, broadcast_to: tuple[int, ...] | None = None) -> DeviceArray | None:
    """None for anything else. Whoever has such an array has imported its library."""
    if isinstance(data, DeviceArray):
        return data
    for name, class_name, wrap in ("cupy", "ndarray", _CuPyArray), ("torch", "Tensor", _Tensor):
        library: Any = sys.modules.get(name)
        if isinstance(data, getattr(library, class_name, ())):
            return wrap(data if broadcast_to is None else library.broadcast_to(data, broadcast_to))
    return None
