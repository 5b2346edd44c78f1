"""Several datasets that read as one, with the steps of each after those of the one before."""

from __future__ import annotations

import bisect
import contextlib
import copy
import math
import operator
import os
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from ._archive_file import is_file
from ._attributes import Attributes
from ._errors import CorruptError
from ._handle import Handle
from ._library import DatasetInfo, Options
from ._members import Paths, anchored, expand, is_series, may_grow
from ._reader import Reader
from ._series import Series
from ._step import Step
from ._variable import Variable
from ._verify import Damage

if TYPE_CHECKING:
    from mpi4py import MPI

_Result = TypeVar("_Result")
_SECONDS_A_POLL = 0.1


def _from_root(comm: MPI.Intracomm | None, find: Callable[[], _Result]) -> _Result:
    """Rank 0's result, or its error, on every rank."""
    if comm is None:
        return find()
    outcome: Any = None
    if comm.rank == 0:
        try:
            outcome = find()
        except Exception as error:
            outcome = error
    result: _Result = comm.bcast(outcome)
    if isinstance(result, Exception):
        raise result
    return result


class _Member(NamedTuple):
    """A dataset as it was when its steps were counted. Numbers are the series'."""

    end: int
    offset: int
    numbers: list[int]
    finished: bool
    format: str
    id: int
    reader: Reader
    found: dict[str, list[Variable]]

    def variables(self, name: str) -> list[Variable]:
        if name not in self.found:
            series = self.reader.get(name)  # it may have been only in steps that are deleted
            self.found[name] = [v for v in series.variables if v.step < self.end] if series else []
        return self.found[name]


class _Members:
    """Stands in for a reader's Handle. Threads may repeat each other's work, which does no harm."""

    def __init__(self, name: str, paths: list[str], options: Options) -> None:
        self.name = name
        self.paths = paths
        self.closed = False
        self._options = copy.copy(options)
        self._counted: list[_Member] = []
        self._handles: list[Handle] = []
        self._forget()

    def _forget(self) -> None:
        self._numbers: list[int] | None = None
        self._holders: dict[str, list[_Member]] | None = None
        self.series: dict[str, Series] = {}

    def _check_not_closed(self) -> None:
        if self.closed:
            raise ValueError(f"{self.name}: the reader is closed")

    def open(self, path: str, offset: int, comm: MPI.Intracomm | None = None) -> Reader:
        reader = Reader(path, self._options, comm)
        reader._handle.join(offset)
        self._handles.append(reader._handle)
        return reader

    def _count(self, reader: Reader, offset: int) -> _Member:
        numbers = [offset + number for number in reader._handle.numbers()]
        end = numbers[-1] + 1 if numbers else offset
        return _Member(end, offset, numbers, reader.finished, reader.format, reader.id, reader, {})

    def walk(self, first: int = 0) -> Iterator[_Member]:
        """Opens each member for the first time just before it is used."""
        self._check_not_closed()
        for index in range(first, len(self.paths)):
            if index >= len(self._counted):
                offset = self._counted[index - 1].end if index else 0
                member = self._count(self.open(self.paths[index], offset), offset)
                self._counted[index : index + 1] = [member]
            yield self._counted[index]

    def holding_step(self, number: int) -> _Member | None:
        first = bisect.bisect_left(self._counted, (number + 1,))
        return next((member for member in self.walk(first) if number < member.end), None)

    def holders(self, wanted: Callable[[str], bool]) -> dict[str, list[_Member]]:
        """By the names of variables. The wanted ones are looked up while their member is open."""
        self._check_not_closed()
        if self._holders is None:
            holders: dict[str, list[_Member]] = {}
            for member in self.walk():
                for name in member.reader._names():
                    holders.setdefault(name, []).append(member)
                    if wanted(name):
                        member.variables(name)
            self._holders = holders
        return self._holders

    def numbers(self) -> list[int]:
        self._check_not_closed()
        if self._numbers is None:
            self._numbers = [number for member in self.walk() for number in member.numbers]
        return self._numbers

    def next_step(self, step: int) -> int:
        numbers = self.numbers()
        position = bisect.bisect_left(numbers, step)
        return numbers[position] if position < len(numbers) else step

    def lost(self, step: int) -> bool:
        return self.next_step(step) != step

    def info(self) -> DatasetInfo:
        members = list(self.walk())
        return DatasetInfo(
            format="+".join(sorted({member.format for member in members})).encode(),
            id=hash(tuple(member.id for member in members)) % 2**64,
            step_count=members[-1].end,
            kept_steps=len(self.numbers()),
            closed=all(member.finished for member in members),
        )

    def refresh(self, paths: list[str]) -> None:
        """No step changes its number, so only the last member that has steps can gain any."""
        known = set(self.paths)
        self.paths = self.paths + [path for path in paths if path not in known]
        last = max((n for n, member in enumerate(self._counted) if member.numbers), default=0)
        for member in self._counted[last : last + 1]:
            member.reader.refresh()
            self._counted[last:] = [self._count(member.reader, member.offset)]
        self._forget()

    def release(self) -> None:
        for handle in self._handles:
            handle.release()

    def close(self) -> None:
        self.closed = True
        for handle in self._handles:
            handle.close()


class _JoinedAttributes(Attributes):
    """Each as the last member that has it left it."""

    def __init__(self, members: list[_Member]) -> None:
        super().__init__(members[-1].reader.attrs._pin, None)
        self._members = members
        self._homes: dict[str, Reader] | None = None

    def _all(self) -> dict[str, Reader]:
        if self._homes is None:
            self._homes = {name: m.reader for m in self._members for name in m.reader.attrs}
        return self._homes

    def _names(self) -> list[str]:
        return sorted(self._all())

    def _read(self, name: str) -> Any:
        try:
            return super()._read(name)
        except KeyError:
            if name not in self._all():
                raise
        return self._all()[name].attrs[name]


class JoinedReader(Reader):
    """Reads the datasets of a pattern or a list. They are opened when needed, and few at a time."""

    def __init__(
        self, paths: Paths, options: Options = None, comm: MPI.Intracomm | None = None
    ) -> None:
        self._given = anchored(paths)
        first, *others = self._given
        self.path = f"{first} and {len(others)} more" if others else f"{first}"
        self._members = _Members(self.path, _from_root(comm, lambda: expand(self._given)), options)
        self._handle = self._members  # type: ignore[assignment]
        _from_root(comm, lambda: next(self._members.walk()).end)  # which checks the options

    def _place(self, number: int) -> tuple[_Member, int]:
        """The member that has a step, and its own number for it."""
        if number < 0 and -number <= len(self._numbers()):
            number = self._numbers()[number]
        member = self._members.holding_step(number) if number >= 0 else None
        if member is None:
            count = len(self._numbers())
            raise IndexError(f"{self.path}: no step {number}: the series has {count}")
        return member, number - member.offset

    def _numbers(self) -> list[int]:
        return self._members.numbers()

    def _step(self, number: int) -> Step:
        member, own = self._place(number)
        return member.reader._step(own)

    def step(self, number: int, comm: MPI.Intracomm | None = None) -> Step:
        if comm is None:
            member, own = self._place(operator.index(number))
            return member.reader.step(own)

        def find() -> tuple[str, int, int]:
            member, own = self._place(operator.index(number))
            return member.reader.path, member.offset, own

        path, offset, own = _from_root(comm, find)
        return self._members.open(path, offset, comm).step(own, comm)

    def _names(self) -> list[str]:
        return sorted(self._members.holders(lambda _: False))

    def _series_of(self, name: str) -> Series:
        members = self._members
        holders = members.holders(lambda other: other.lstrip("/") == name.lstrip("/"))
        if name not in members.series:
            variables = [v for member in holders.get(name, ()) for v in member.variables(name)]
            if not variables:
                raise KeyError(f"{self.path}: no step has a variable {name!r}")
            if len({(v.ndim, v.dtype.hasobject) for v in variables}) > 1:
                raise ValueError(f"{self.path}: {name!r} is another kind of variable in some files")
            members.series[name] = Series(variables)
        return members.series[name]

    @property
    def attrs(self) -> Attributes:
        return _JoinedAttributes(list(self._members.walk()))

    @property
    def closing_counters(self) -> dict[str, NDArray[Any]]:
        return list(self._members.walk())[-1].reader.closing_counters

    def refresh(self) -> None:
        """Takes in the last file's new steps, and after them the pattern's new files."""
        self._members.refresh(expand(self._given))

    def wait_for_step(self, number: int, timeout: float | None = None) -> Step:
        """A pattern may always gain a file, so there only the timeout ends the wait."""
        if number < 0 or (timeout is not None and not timeout >= 0):
            raise ValueError(f"the step is {number} and timeout {timeout}: neither may be below 0")
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        growing, looked = may_grow(self._given), False
        while True:
            try:
                if self._members.holding_step(number) or (
                    looked and not growing and list(self._members.walk())[-1].finished
                ):
                    return self.step(number)
            except FileNotFoundError:  # its writer may just have made the directory
                if not growing:
                    raise
            if looked:
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"{self.path}: step {number}: not there within {timeout} s")
                time.sleep(_SECONDS_A_POLL)
            self.refresh()
            looked = True

    def verify(self) -> list[Damage]:
        return [damage for member in self._members.walk() for damage in member.reader.verify()]

    def last_good_step(self) -> Step:
        for member in reversed(list(self._members.walk())):
            with contextlib.suppress(LookupError, CorruptError):
                return member.reader.last_good_step()
        raise LookupError(f"{self.path}: no step reads whole")

    def __getstate__(self) -> dict[str, Any]:
        self._members._check_not_closed()
        return {**vars(self), "_tree": None}


def open_reader(paths: Any, options: Options = None, comm: MPI.Intracomm | None = None) -> Reader:
    """For one dataset, a file object, a pattern or a list."""
    if is_series(paths):
        return JoinedReader(paths, options, comm)
    return Reader(paths if is_file(paths) else os.fsdecode(paths), options, comm)
