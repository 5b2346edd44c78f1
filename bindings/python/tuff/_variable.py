"""A variable in one step, and its blocks."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._attributes import Attributes
from ._batch import Batch, selection_of
from ._callbacks import Callbacks
from ._chunks import chunks_along, dask_array
from ._device import DeviceArray
from ._elements import DTYPES, KINDS, STRING, Kind, array_at, box_slices, type_name, type_of
from ._errors import StaleError
from ._handle import Handle
from ._indexing import as_slice
from ._library import NO_BLOCK, BlockInfo, BoxVisitor, Consumer, VariableInfo, encode, lib
from ._names import plural
from ._numbered import Numbered
from ._picking import neighbourhood
from ._pin import Pin

if TYPE_CHECKING:
    import dask.array


def _element(element: Any, dtype: np.dtype[Any]) -> Any:
    return np.frombuffer(bytes(element), dtype, 1)[0]


def _range_of(info: VariableInfo | BlockInfo, dtype: np.dtype[Any]) -> tuple[Any, Any]:
    if not info.has_range:
        return None, None
    return _element(info.min, dtype), _element(info.max, dtype)


class _Facts(NamedTuple):
    dtype: np.dtype[Any]
    kind: Kind
    shape: tuple[int, ...]
    block_count: int
    stored_bytes: int
    range: tuple[Any, Any]
    fill: bytes
    put_step: int | None = None  # of a static variable


class Box(NamedTuple):
    """A result of Variable.find."""

    block: int | None
    """None for cells that no block covers."""
    slices: tuple[slice, ...]
    """An index of the variable; for a local array, of the block."""


class Variable(Array):
    """A variable in one step. It pickles as a reference to the dataset."""

    def __init__(self, pin: Pin, name: str) -> None:
        self.name = name
        self.step = pin.number
        self._pin = pin
        self._which = (encode(name), pin.step)
        self._opening = pin.handle.opening()
        self._facts = self._inquire()

    def _inquire(self) -> _Facts:
        info = VariableInfo()
        self._pin.call(lib.tuff_inquire_variable, *self._which, info, missing=KeyError)
        dtype = DTYPES[info.type]
        return _Facts(
            dtype,
            KINDS[info.kind],
            tuple(info.shape[: info.ndim]),
            info.block_count,
            info.stored_bytes,
            _range_of(info, dtype),
            bytes(info.fill)[: dtype.itemsize],
            info.put_step if info.is_static else None,
        )

    def _current(self) -> Handle:
        """Also notices a copy of the dataset that went on differently, as a backup may."""
        handle = self._pin.current()
        opening = handle.opening()
        if opening is not self._opening:
            try:
                unchanged = self._inquire() == self._facts
            except KeyError:
                unchanged = False
            if not unchanged:
                raise StaleError(
                    f"{handle.path}: step {self.step}: {self.name!r} has changed since it "
                    "was opened: the dataset was replaced or rolled back"
                )
            self._opening = opening
        return handle

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        self._current().call(function, *self._which, *arguments, step=self._pin.step)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._facts.dtype

    @property
    def kind(self) -> Kind:
        return self._facts.kind

    @property
    def ndim(self) -> int:
        return len(self._facts.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        if self.kind is Kind.LOCAL_ARRAY:
            raise ValueError(f"{self.name!r} is a local array, without a shape: read its .blocks")
        return self._facts.shape

    @property
    def fill(self) -> Any:
        """What cells in no block read as; None for strings."""
        return None if self.dtype.hasobject else _element(self._facts.fill, self.dtype)

    @property
    def stored_bytes(self) -> int:
        return self._facts.stored_bytes

    @property
    def is_static(self) -> bool:
        """Whether it was put with static=on, and so stays in later steps."""
        return self._facts.put_step is not None

    @property
    def put_step(self) -> int:
        """This step or, for a static variable, the one in which it last changed."""
        put = self._facts.put_step
        return self.step if put is None else self.step - (self._pin.step - put)

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._pin, self.name)

    @property
    def blocks(self) -> Sequence[Block]:
        """By rank, then by order of put, null blocks included."""
        return Numbered("block", functools.partial(Block, self), range(self._facts.block_count))

    def _range(self) -> tuple[Any, Any]:
        return self._facts.range

    def _read_into(
        self, ranges: Sequence[range], out: NDArray[Any], block: Block | None = None
    ) -> None:
        if type_of(self.dtype) == STRING:
            # Each block of a string is one element.
            cells = range(block.number, block.number + 1) if block else range(self.size)
            part = as_slice(cells[as_slice(ranges[0])] if ranges else range(1))
            texts = self._current().strings(
                lib.tuff_read_strings, *self._which, part=part, step=self._pin.step
            )
            out[...] = np.array(texts, object).reshape(out.shape)
            return
        selection = selection_of(ranges, out, block.number if block else None)
        self._call(lib.tuff_read_selection, 1, selection, type_of(out.dtype), out.ctypes.data)

    def _read_to_device(
        self, ranges: Sequence[range], out: DeviceArray, block: Block | None = None
    ) -> None:
        def consume(start: Any, count: Any, cells: int) -> None:
            piece = array_at(cells, count, out.ndim, out.dtype)
            out.store(box_slices(start, count, out.ndim), piece)

        selection = selection_of(ranges, None, block.number if block else None)
        with Callbacks() as callbacks:
            consumer = callbacks.wrap(Consumer, consume)
            self._call(lib.tuff_read_streamed, selection, type_of(out.dtype), consumer, None)

    def _is_plain(self) -> bool:
        """Whether the library gives its cells as they are, and so a batch can read them."""
        return not self._facts.dtype.hasobject

    def _add_to(self, batch: Batch, ranges: Sequence[range], out: NDArray[Any]) -> None:
        if self._is_plain():
            batch.add(self, selection_of(ranges, out), out)
        else:
            self._read_into(ranges, out)

    def _first_solid(self) -> Block | None:
        """The first block that has cells in tiles."""
        facts = self._facts
        if facts.kind not in (Kind.GLOBAL_ARRAY, Kind.JOINED_ARRAY) or not facts.stored_bytes:
            return None
        info = BlockInfo()
        self._call(lib.tuff_inquire_block, 0, info)
        return Block(self, info.null_run)

    def _neighbourhood(self) -> list[int]:
        if block := self._first_solid():
            return block._neighbourhood()
        return neighbourhood(self.shape, self.dtype.itemsize, compressed=False)

    def _rows_read_together(self) -> int:
        """Along the first axis, about how many cells cost as much to read as one of them."""
        if self.dtype.hasobject:
            return len(self)
        block = self._first_solid()
        if block is None:
            return 1
        if block.operator != "none" and self._pin.handle.info().format != b"tuff":
            return max(len(block), len(self) // len(self.blocks))  # ADIOS2 compresses them whole
        return block._tile[0]

    def find(self, low: float | None = None, high: float | None = None) -> list[Box]:
        """Disjoint boxes that hold every cell from low to high, and maybe others.

        It goes by stored minima and maxima, and reads no data.
        """
        boxes: list[Box] = []

        def visit(block: int, start: Any, count: Any) -> None:
            number = None if block == NO_BLOCK else block
            boxes.append(Box(number, box_slices(start, count, self.ndim)))

        bounds = [None if x is None else np.array(np.longdouble(x)) for x in (low, high)]
        pointers = [None if bound is None else bound.ctypes.data for bound in bounds]
        with Callbacks() as callbacks:
            visitor = callbacks.wrap(BoxVisitor, visit)
            self._call(lib.tuff_find_boxes, type_of(np.longdouble), *pointers, visitor, None)
        return boxes

    @property
    def chunks(self) -> tuple[tuple[int, ...], ...]:
        """In each dimension, the lengths between the blocks' edges, as Dask writes chunks."""
        return chunks_along(self.shape, self._solid_boxes())

    def _solid_boxes(self) -> Iterator[tuple[list[int], list[int]]]:
        info, number, ndim = BlockInfo(), 0, self.ndim
        while self.kind is not Kind.LOCAL_VALUE and number < self._facts.block_count:
            self._call(lib.tuff_inquire_block, number, info)
            if not info.null_run:
                yield info.start[:ndim], info.count[:ndim]
            number += info.null_run or 1

    def to_dask(self, chunks: Any = None) -> dask.array.Array:
        """A Dask array with a reader of its own, by default chunked along the blocks."""
        return dask_array(copy.deepcopy(self), chunks)

    def __dask_tokenize__(self) -> object:
        handle = self._pin.handle
        return handle.path, handle.options, self.name, *self._pin.identity, repr(self._facts)

    def __repr__(self) -> str:
        shape = f"{self.ndim}-D" if self.kind is Kind.LOCAL_ARRAY else self.shape
        low, high = self._range()
        return (
            f"<tuff.Variable {self.name!r}, step {self.step}: {self.kind} {shape} "
            f"{type_name(self.dtype)}, {plural(len(self.blocks), 'block')}"
            f"{'' if low is None else f', {low!s} to {high!s}'}>"
        )


class Block(Array):
    """What one put wrote. Indices count from its corner, and later blocks hide none of it."""

    def __init__(self, variable: Variable, number: int) -> None:
        info = BlockInfo()
        reader = variable._current().reader()  # operator_name points into it
        variable._call(lib.tuff_inquire_block, number, info)
        self.operator: str = info.operator_name.decode()
        del reader
        self.variable = variable
        self.number = number
        self.rank: int = info.rank
        self.start: tuple[int, ...] = tuple(info.start[: variable.ndim])
        self.count: tuple[int, ...] = tuple(info.count[: variable.ndim])
        self.stored_bytes: int = info.stored_bytes
        self._tile: list[int] = info.tile[: variable.ndim]
        self._extremes = _range_of(info, variable.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.count

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.variable.dtype

    @property
    def is_null(self) -> bool:
        return 0 in self.count

    @property
    def slices(self) -> tuple[slice, ...]:
        """Its place, as an index of the variable."""
        return box_slices(self.start, self.count, self.ndim)

    def _range(self) -> tuple[Any, Any]:
        return self._extremes

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        self.variable._read_into(ranges, out, self)

    def _read_to_device(self, ranges: Sequence[range], out: DeviceArray) -> None:
        self.variable._read_to_device(ranges, out, self)

    def _add_to(self, batch: Batch, ranges: Sequence[range], out: NDArray[Any]) -> None:
        if self.variable._is_plain():
            batch.add(self.variable, selection_of(ranges, out, self.number), out)
        else:
            self._read_into(ranges, out)

    def _neighbourhood(self) -> list[int]:
        return neighbourhood(self.count, self.dtype.itemsize, self.operator != "none")

    def __repr__(self) -> str:
        return (
            f"<tuff.Block {self.number} of {self.variable.name!r}: rank {self.rank}, "
            f"start {self.start}, count {self.count}{', null' * self.is_null}>"
        )
