"""A dataset that is open for reading."""

from __future__ import annotations

import contextlib
import math
import operator
import time
from collections.abc import Iterator, Sequence
from ctypes import c_uint64
from typing import TYPE_CHECKING, Any, BinaryIO

from numpy.typing import NDArray

from ._archive_file import name_of
from ._attributes import Attributes
from ._counters import read_counters
from ._errors import DeletedError, StaleError, check
from ._handle import Handle
from ._library import LATEST, DatasetInfo, Options, dims, encode_options, lib
from ._mpi import Transport
from ._names import look_up, plural, summary
from ._numbered import Numbered
from ._pin import Pin
from ._series import Series, SeriesCache
from ._step import Step
from ._strings import PYTHON_TYPE, shaped
from ._tree import Source, Tree, _Flat, tree_of
from ._verify import Damage, find_damage

if TYPE_CHECKING:
    from mpi4py import MPI

_LONGEST_CALL = 0.5  # seconds; a wait in C sees neither Ctrl-C nor a close


class Reader(_Flat[Series]):
    """Maps each name to the variable over all its steps. Many threads can share one."""

    _tree: tuple[object, Tree] | None = None  # with the steps that it was made for

    def __init__(
        self, path: str | BinaryIO, options: Options = None, comm: MPI.Intracomm | None = None
    ) -> None:
        self.path = name_of(path)
        self._handle = Handle(path, encode_options(options))
        self._handle.open(self.path, comm)
        self._series = SeriesCache(self._handle)

    def _info(self) -> DatasetInfo:
        return self._handle.info()

    def _numbers(self) -> Sequence[int]:
        """Those of the steps, ascending. Nothing else may assume where they start, or no gaps."""
        if self._is_outrun():
            raise StaleError(
                f"{self.path}: the writer has deleted what this reader took for the last step; "
                "refresh the reader"
            )
        return self._handle.numbers()

    def _is_outrun(self) -> bool:
        end = self._info().step_count
        return bool(end) and self._handle.lost(end - 1)

    def _step(self, number: int) -> Step:
        return Step(Pin(self._handle, number))

    def _kept_step(self, number: int) -> Step:
        step = self._step(number)  # the library may learn here that it is gone
        if self._handle.lost(number):
            step._info()  # raises, with the library's reason
        return step

    def _series_of(self, name: str) -> Series:
        while True:
            with contextlib.suppress(DeletedError):  # the next turn has fewer steps
                return self._series.find(name, self._numbers())

    def _names(self) -> list[str]:
        return self._handle.strings(lib.tuff_list_variables, LATEST)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _variable(self, name: str) -> Series:
        series: Series = shaped(look_up(name, self._series_of), PYTHON_TYPE)
        return series

    @property
    def tree(self) -> Tree:
        """The same dataset with its groups nested, as in h5py. Its arrays are series."""
        numbers = self._numbers()
        state = len(numbers), tuple(numbers[-1:]), self.finished
        if self._tree is None or self._tree[0] != state:
            source = Source(self.path, None, self.attrs, self._in_tree, set)
            self._tree = state, tree_of(source, self._names())
        return self._tree[1]

    def _in_tree(self, name: str) -> Any:
        return shaped(self._series_of(name))

    @property
    def format(self) -> str:
        return str(self._info().format.decode())

    @property
    def id(self) -> int:
        """An append or a rollback keeps it; a dataset that is written anew has another."""
        return int(self._info().id)

    @property
    def finished(self) -> bool:
        """False while a writer has the dataset open, or if that writer died."""
        return bool(self._info().closed)

    @property
    def attrs(self) -> Attributes:
        """The latest value of every attribute, by its full name."""
        return Attributes(Pin(self._handle, LATEST), None)

    @property
    def closing_counters(self) -> dict[str, NDArray[Any]]:
        """As Step.counters, for what followed the last step until the writer closed."""
        return read_counters(Pin(self._handle, LATEST))

    @property
    def steps(self) -> Sequence[Step]:
        """Those that are there now. An index counts them, so it need not be the step's number."""
        return Numbered("step", self._step, self._numbers())

    def step(self, number: int, comm: MPI.Intracomm | None = None) -> Step:
        """A step by its number. Negative numbers count back over the steps that are there.

        With comm it is collective: rank 0 alone reads the step's metadata, and sends it to all.
        """
        absolute = number = operator.index(number)
        end, numbers = self._info().step_count, self._handle.numbers()
        if number < 0 and self._is_outrun():  # an old step must not pass for the last
            absolute = end - 1
        elif -len(numbers) <= number < 0:
            absolute = numbers[number]
        if comm is not None:
            # Rank 0 may know of more steps, so its choice holds and only the library refuses one.
            absolute = comm.bcast(absolute) if number < 0 else absolute
            wanted = absolute if 0 <= absolute < LATEST else LATEST - 1
            with Transport(comm) as table:
                status = lib.tuff_load_step_comm(table, self._handle.reader(), wanted)
                check(status, DeletedError if self._handle.lost(wanted) else IndexError)
        elif not 0 <= absolute < end:
            raise IndexError(f"{self.path}: no step {number}: the dataset has {len(numbers)}")
        return self._kept_step(absolute)

    def refresh(self) -> None:
        """Takes in the steps that were committed since."""
        self._handle.call(lib.tuff_reader_refresh)

    def wait_for_step(self, number: int, timeout: float | None = None) -> Step:
        """An IndexError if the writer closes without it; a TimeoutError after timeout seconds."""
        (step,) = dims([number], "step")
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"timeout is {timeout}, not None or seconds from 0")
        left = math.inf if timeout is None else timeout
        deadline = time.monotonic() + left
        seconds = min(left, _LONGEST_CALL)
        while True:
            with contextlib.suppress(TimeoutError):
                self._handle.call(
                    lib.tuff_wait_for_step, step, seconds, missing=IndexError, step=step
                )
                return self._kept_step(step)
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"{self.path}: step {step}: not committed within {timeout} s")
            time.sleep(min(left, _LONGEST_CALL))
            seconds = 0  # each wait in C would begin by polling fast

    def follow(self, start: int = 0, timeout: float | None = None) -> Iterator[Step]:
        """The steps from start on, as they are committed, until the writer closes.

        A negative start counts back from the steps there are. timeout is for each step. Steps
        that the writer deletes before their turn are passed over.
        """
        number = start if start >= 0 else next(iter(self._handle.numbers()[start:]), 0)
        while True:
            try:
                step = self.wait_for_step(number, timeout)
            except DeletedError:
                number = self._handle.next_step(number)
            except IndexError:  # the writer has closed
                return
            else:
                yield step
                number += 1

    def verify(self) -> list[Damage]:
        """Reads the whole dataset anew and checks every checksum. Empty if all is well."""
        return find_damage(self._handle, lib.tuff_verify)

    def last_good_step(self) -> Step:
        """The last step that reads whole; a LookupError if there is none."""
        number = c_uint64()
        self._handle.call(lib.tuff_find_last_good_step, number)
        return self._step(number.value)

    @property
    def closed(self) -> bool:
        return self._handle.closed

    def close(self) -> None:
        """A call that another thread is making is left to end; every later one raises."""
        self._handle.close()

    def __getstate__(self) -> dict[str, Any]:
        # Dask's token is a hash of this, and must change with each new step.
        return {**vars(self), "_tree": None, "_latest": Pin(self._handle, LATEST).identity}

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if self.closed:
            return f"<tuff.Reader {self.path!r}: closed>"
        steps = plural(len(self.steps), "step")
        return f"<tuff.Reader {self.path!r} ({self.format}): {steps}, {summary(self._names())}>"
