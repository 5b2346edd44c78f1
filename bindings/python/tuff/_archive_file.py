"""An archive that libtuff reads through a Python file object."""

from __future__ import annotations

import io
import os
import threading
import weakref
from ctypes import memmove
from typing import Any, BinaryIO

from ._errors import IO
from ._library import ByteReader, lib
from ._url import discreet

# Readers of one file object share its position. A fork may copy a lock while it is held.
_locks: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()
_LARGEST_READ = 8 << 20


def is_file(source: object) -> bool:
    return hasattr(source, "read") and not isinstance(source, os.PathLike)


def name_of(source: str | BinaryIO) -> str:
    """For messages. A file object's URL is left out, since it may hold a secret."""
    if isinstance(source, str):
        return discreet(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) and "://" not in name else f"<{type(source).__name__}>"


class ArchiveFile:
    """Serves one tuff_reader, from any thread. The file stays its owner's to close."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._lock = _locks.setdefault((os.getpid(), id(file)), threading.Lock())
        self._error: BaseException | None = None

    def _size(self) -> int:
        file = self._file
        if isinstance(file, io.TextIOBase):
            raise TypeError(f"{name_of(file)} is open for text; open it with mode 'rb'")
        if not hasattr(file, "seek") or not getattr(file, "seekable", lambda: True)():
            raise io.UnsupportedOperation(f"{name_of(file)} cannot seek; save it as a file first")
        with self._lock:
            file.seek(0, os.SEEK_END)
            return file.tell()

    def open(self, comm: object, read: object, *arguments: object) -> int:
        try:
            size = self._size()
        except Exception:
            lib.tuff_reader_open_archive(comm, ByteReader(), None, 0, *arguments)  # others wait
            raise
        return int(lib.tuff_reader_open_archive(comm, read, None, size, *arguments))

    def callback(self) -> Any:
        """A tuff_byte_reader, which must be kept as long as the reader."""
        return ByteReader(self._copy)

    def _read(self, offset: int, size: int) -> bytes:
        if type(getattr(self._file, "raw", self._file)) is io.FileIO:
            return os.pread(self._file.fileno(), size, offset)  # forked processes share a position
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def _copy(self, _context: object, offset: int, to: int, size: int, done: Any) -> None:
        try:
            copied = 0
            while copied < size:
                wanted = min(size - copied, _LARGEST_READ)
                data = self._read(offset + copied, wanted)
                if not 0 < len(data) <= wanted:
                    raise EOFError(f"it gave {len(data)} bytes when asked for {wanted}")
                memmove(to + copied, bytes(data), len(data))
                copied += len(data)
            done[0] = size
        except BaseException as error:
            self._error = self._error or error

    def explain(self, status: int) -> None:
        """Raises what the file raised in a call, as an OSError: it must not pass for a KeyError."""
        error = self._error
        if error is None or (status != IO and isinstance(error, Exception)):
            return
        self._error = None
        if not isinstance(error, Exception):  # such as Ctrl-C
            raise error
        raise OSError(f"{name_of(self._file)} cannot be read: {type(error).__name__}") from error
