"""The life of a tuff_writer."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
import warnings
from collections.abc import Callable, Iterator
from ctypes import c_void_p
from typing import TYPE_CHECKING

from ._attributes import SIZES
from ._errors import check
from ._handle import Handle
from ._library import LATEST, encode, lib
from ._mpi import Transport

if TYPE_CHECKING:
    from mpi4py import MPI

APPEND = 3


class Session:
    """Lets one call at a time use a tuff_writer and its variables, and none once it is closed."""

    def __init__(self, path: str, mode: int, options: bytes, comm: MPI.Intracomm | None) -> None:
        self.path = path
        self.rank = 0 if comm is None else comm.rank
        self._appends = mode == APPEND
        self._place = os.path.abspath(path)
        self.whole_arrays: set[str] = set()  # of strings, that the open step has
        self._writer = c_void_p()
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._in_use = False
        arguments = (encode(os.fsencode(path)), mode, options, self._writer)
        self._transport = None if comm is None else Transport(comm)
        if self._transport is None:
            check(lib.tuff_writer_open(*arguments), FileNotFoundError, ValueError)
        else:
            with self._transport as table:
                check(lib.tuff_writer_open_comm(table, *arguments), FileNotFoundError, ValueError)

    @functools.cached_property
    def recorded_sizes(self) -> set[str]:
        """The attributes that hold a shape. None can be deleted, so each has to be kept true."""
        if self._appends and not self.rank:
            with contextlib.suppress(OSError, LookupError):
                names = Handle(self._place, b"").strings(lib.tuff_list_attributes, None, LATEST)
                return {name for name in names if name.endswith(SIZES)}
        return set()

    @property
    def closed(self) -> bool:
        """A forked child has no part in its parent's writer."""
        return not self._writer or self._process != os.getpid()

    def _check_open(self) -> None:
        if self.closed:
            state = "belongs to the process that opened it" if self._writer else "is closed"
            raise ValueError(f"{self.path}: the writer {state}")

    @contextlib.contextmanager
    def use(self) -> Iterator[c_void_p]:
        self._check_open()  # a fork may have copied the lock while it was held
        with self._lock:
            self._check_open()
            if self._in_use:
                raise RuntimeError(f"{self.path}: a signal handler cannot use a busy writer")
            try:
                self._in_use = True
                yield self._writer
            finally:
                self._in_use = False

    def collective(self, function: Callable[..., int], *arguments: object) -> None:
        with self.use() as writer, self._transport or contextlib.nullcontext():
            check(function(writer, *arguments), outside=IndexError)

    def _end(self, function: Callable[..., int], *arguments: object) -> None:
        def free(writer: c_void_p) -> int:
            self._writer = c_void_p()
            return function(writer, *arguments)

        if not self.closed:
            self.collective(free)

    def close(self) -> None:
        self._end(lib.tuff_writer_close)

    def discard(self) -> None:
        """Drops the open step and closes. A failed abort has dropped it too."""
        if not self.closed:
            try:
                self.collective(lib.tuff_abort)
            finally:
                self.close()

    def abandon(self, seconds: float) -> None:
        self._end(lib.tuff_writer_abandon, float(seconds))

    def forget(self) -> None:
        """For a writer that nobody closed, whose open step may therefore be incomplete."""
        if self.closed:
            return
        if self._transport is None:  # any thread may be here, so one with MPI ends as if killed
            self.abandon(0)
        message = f"{self.path}: the writer was never closed; what it did not commit is dropped"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
