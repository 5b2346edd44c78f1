"""The life of a tuff_reader across threads, forks and pickles."""

from __future__ import annotations

import collections
import contextlib
import os
import weakref
from collections.abc import Callable, Sequence
from ctypes import c_void_p
from typing import TYPE_CHECKING, Any, BinaryIO

from ._archive_file import ArchiveFile, name_of
from ._errors import NOT_FOUND, DeletedError, StaleError, check
from ._library import LATEST, DatasetInfo, decode, encode, lib
from ._mpi import Transport
from ._url import is_url

if TYPE_CHECKING:
    from mpi4py import MPI

    from ._pin import Identity

_MOST_OPEN_MEMBERS = 8
_open_members: collections.deque[weakref.ref[Handle]] = collections.deque()


class _OpenReader:
    """Owns a tuff_reader. Each call holds a reference, so it is never closed under one."""

    def __init__(self) -> None:
        self._as_parameter_ = c_void_p()
        self.process = os.getpid()
        self.identities: dict[int, Identity] = {}  # by step
        self.numbers: Sequence[int] = ()  # of the steps, when they were last listed
        self.callback: Any = None  # which reads its file object

    # The defaults outlive the module at exit.
    def __del__(self, getpid: Any = os.getpid, close: Any = lib.tuff_reader_close) -> None:
        # In a forked child, it may be as a thread of the parent left it in mid-call.
        if self.process == getpid():
            close(self._as_parameter_)


class Handle:
    """A reader that opens again after a fork or pickling. It has no lock for a fork to copy."""

    offset: int | None = None
    """For a member of a series, what the series adds to the numbers of its steps."""

    def __init__(self, path: str | BinaryIO, options: bytes, dataset_id: int | None = None) -> None:
        self._file = None if isinstance(path, str) else path
        self._archive: ArchiveFile | None = None
        is_local = isinstance(path, str) and not is_url(path)
        self.path = os.path.realpath(name_of(path)) if is_local else name_of(path)
        self.options = options
        self.closed = False
        self._id = dataset_id
        self._reader: _OpenReader | None = None
        self._opening = object()

    def open(self, path: str, comm: MPI.Intracomm | None = None) -> _OpenReader:
        reader = _OpenReader()
        arguments = (encode(os.fsencode(path)), self.options, reader._as_parameter_)
        archive = self._archive = None if self._file is None else ArchiveFile(self._file)
        with contextlib.nullcontext() if comm is None else Transport(comm) as table:
            if archive:
                reader.callback = archive.callback()
                status = archive.open(table, reader.callback, *arguments)
            elif comm is None:
                status = lib.tuff_reader_open(*arguments)
            else:
                status = lib.tuff_reader_open_comm(table, *arguments)
            self.check(status, FileNotFoundError)
        info = DatasetInfo()
        check(lib.tuff_inquire_dataset(reader, info))
        if self._id not in (None, info.id):
            del reader
            raise StaleError(f"{self.path}: the dataset was replaced since it was opened")
        self._id = info.id if info.step_count else None  # ADIOS2's get theirs from the first step
        self._reader, self._opening = reader, object()
        if self.offset is not None:
            self.join(self.offset)
        return reader

    def join(self, offset: int) -> None:
        """Makes it a member of a series. Only the members that were opened last stay open."""
        self.offset = offset
        _open_members.append(weakref.ref(self))
        if len(_open_members) > _MOST_OPEN_MEMBERS and (oldest := _open_members.popleft()()):
            oldest.release()

    def _check_not_closed(self) -> None:
        if self.closed:
            raise ValueError(f"{self.path}: the reader is closed")

    def reader(self) -> _OpenReader:
        """Pass it straight to C: in a local variable, a traceback would keep it open."""
        reader = self._reader
        self._check_not_closed()
        return reader if reader and reader.process == os.getpid() else self.open(self.path)

    def opening(self) -> object:
        """Changes whenever the dataset is opened anew, and so may be another."""
        self.reader()
        return self._opening

    def call(
        self,
        function: Callable[..., int],
        *arguments: object,
        missing: type[Exception] = LookupError,
        step: int = LATEST,
    ) -> None:
        """step is the one that the call is about. Its loss is never taken for a missing name."""
        status = function(self.reader(), *arguments)
        self.check(status, DeletedError if status == NOT_FOUND and self.lost(step) else missing)

    def check(self, status: int, missing: type[Exception] = LookupError) -> None:
        """For a call that may have read from the dataset."""
        if self._archive:
            self._archive.explain(status)
        check(status, missing)

    def next_step(self, step: int) -> int:
        return int(lib.tuff_next_step(self.reader(), step))

    def lost(self, step: int) -> bool:
        """Whether the step is known to be deleted."""
        return self.next_step(step) != step

    def numbers(self) -> Sequence[int]:
        """Those of the steps that are there, ascending."""
        info = self.info()
        end, count = info.step_count, info.kept_steps
        if count == end - info.first_step:
            return range(info.first_step, end)
        known = self.reader().numbers
        if len(known) == count and known[-1] == end - 1:
            return known
        numbers, step = [], info.first_step
        while step < end:
            numbers.append(step)
            step = self.next_step(step + 1)
        self.reader().numbers = numbers
        return numbers

    def info(self) -> DatasetInfo:
        info = DatasetInfo()
        self.call(lib.tuff_inquire_dataset, info)
        return info

    def strings(
        self,
        function: Callable[..., int],
        *arguments: object,
        part: slice = slice(None),
        step: int = LATEST,
    ) -> list[str]:
        """The result of a call that gives a tuff_strings, or a part of it."""
        strings = c_void_p()
        try:
            self.call(function, *arguments, strings, step=step)
            indices = range(lib.tuff_strings_count(strings))[part]
            return [decode(lib.tuff_strings_get(strings, index)) for index in indices]
        finally:
            lib.tuff_strings_free(strings)

    def release(self) -> None:
        """Closes the files until the next use."""
        self._reader = None

    def close(self) -> None:
        self.closed = True
        self.release()

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_not_closed()
        source = self.path if self._file is None else self._file
        return Handle, (source, self.options, self._id), {"offset": self.offset}
