"""Many reads in one call of the library."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Union

from numpy.typing import NDArray

from ._array import Array
from ._elements import enclosing_shape, type_of
from ._errors import NOT_FOUND, DeletedError, check
from ._handle import Handle
from ._library import Request, Selection, dims, lib

if TYPE_CHECKING:
    from ._variable import Variable

Read = Union[Array, tuple[Array, object], tuple[Array, object, NDArray[Any]]]

# A request is one thread's work, so a long history is cut into many.
_MOST_STEPS_A_REQUEST = 256
_MOST_BYTES_A_REQUEST = 1 << 20


def selection_of(
    ranges: Sequence[range], out: NDArray[Any] | None, block: int | None = None
) -> Selection:
    """out, if any, has one dimension for each ascending range, and an enclosing_shape."""
    return Selection(
        ndim=len(ranges),
        in_block=block is not None,
        block=block or 0,
        start=dims(cells.start for cells in ranges),
        count=dims(map(len, ranges)),
        stride=dims(cells.step for cells in ranges),
        memory_shape=None
        if out is None or out.flags.c_contiguous
        else dims(enclosing_shape(out) or ()),
    )


class Batch:
    """Reads that wait for `run`, or for a read from another dataset."""

    def __init__(self) -> None:
        self._handle: Handle | None = None
        self._requests: list[Request] = []
        self._outs: list[NDArray[Any]] = []  # the requests hold only their addresses

    def add(self, variable: Variable, selection: Selection, out: NDArray[Any]) -> Request:
        """Has numbers read into out."""
        if variable._pin.handle is not self._handle:
            self.run()
        self._handle = variable._current()
        name, step = variable._which
        request = Request(
            name=name,
            first_step=step,
            step_count=1,
            selection=ctypes.pointer(selection),
            type=type_of(out.dtype),
            out=out.ctypes.data,
        )
        self._requests.append(request)
        self._outs.append(out)
        return request

    def add_steps(
        self, variables: Iterable[Variable], ranges: Sequence[range], out: NDArray[Any]
    ) -> None:
        """Has the same cells of each variable read into its row of out."""
        if not len(out):
            return
        first = out[0, ...]
        most = min(_MOST_STEPS_A_REQUEST, _MOST_BYTES_A_REQUEST // max(first.nbytes, 1))
        most *= out.flags.c_contiguous
        selection = selection_of(ranges, first)
        request, continuation = Request(), None
        for row, variable in enumerate(variables):
            name, step = variable._which
            if not variable._is_plain():
                variable._add_to(self, ranges, out[row, ...])
                continuation = None
                continue
            if (variable._pin.handle, name, step) == continuation and request.step_count < most:
                variable._current()
                request.step_count += 1
            else:
                request = self.add(variable, selection, out[row, ...])
            continuation = (self._handle, name, step + 1)

    def run(self) -> None:
        handle, count = self._handle, len(self._requests)
        if handle is None or not count:
            return
        requests = (Request * count)(*self._requests)
        status = lib.tuff_read_batch(handle.reader(), requests, count)
        self._requests, self._outs = [], []
        if status == NOT_FOUND:
            failed = next(request for request in requests if request.status)
            if any(handle.lost(failed.first_step + n) for n in range(failed.step_count)):
                check(status, DeletedError)
        handle.check(status)


def read_batch(reads: Iterable[Read]) -> list[Any]:
    """Does many reads at once, on the reader's threads, and returns their results in order.

    A read is an array (a variable, a block or a series), or (array, key), or (array, key, out).
    The first that fails raises what it would raise alone.
    """
    batch, results = Batch(), []
    for read in reads:
        how: list[Any]
        array, *how = read if isinstance(read, tuple) else (read, ...)
        if not isinstance(array, Array) or len(how) not in (1, 2):
            raise TypeError(
                f"a read is a tuff array, (array, key) or (array, key, out), not {read!r}"
            )
        results.append(array._read_later(batch, *how))
    batch.run()
    return [result() for result in results]
