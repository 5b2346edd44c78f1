"""tuff.h, as ctypes declares it. ctypes releases the GIL around every call."""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Iterable, Mapping
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int32, c_uint64, c_void_p
from typing import Any, ClassVar, Union

MAX_DIMS = 32
LATEST = NO_BLOCK = 2**64 - 1

Options = Union[str, Mapping[str, object], None]

_Dims = POINTER(c_uint64)
_Element = c_uint64 * 2
_Out = POINTER(c_void_p)


class _Growable(ctypes.Structure):
    _fields_: ClassVar[Any] = (("struct_size", c_uint64),)

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class DatasetInfo(_Growable):
    _fields_ = (
        ("format", c_char_p),
        ("first_step", c_uint64),
        ("step_count", c_uint64),
        ("format_version", c_int32),
        ("closed", c_int32),
        ("id", c_uint64),
        ("kept_steps", c_uint64),
    )


class StepInfo(_Growable):
    _fields_ = (
        ("ranks", c_uint64),
        ("subfiles", c_uint64),
        ("generation", c_uint64),
        ("shared_bytes", c_uint64),
    )


class VariableInfo(_Growable):
    _fields_ = (
        ("type", c_int),
        ("kind", c_int),
        ("ndim", c_int32),
        ("join_axis", c_int32),
        ("block_count", c_uint64),
        ("null_count", c_uint64),
        ("raw_bytes", c_uint64),
        ("stored_bytes", c_uint64),
        ("has_range", c_int32),
        ("min", _Element),
        ("max", _Element),
        ("fill", _Element),
        ("shape", c_uint64 * MAX_DIMS),
        ("is_static", c_int32),
        ("put_step", c_uint64),
    )


class BlockInfo(_Growable):
    _fields_ = (
        ("rank", c_uint64),
        ("null_run", c_uint64),
        ("raw_bytes", c_uint64),
        ("stored_bytes", c_uint64),
        ("operator_name", c_char_p),
        ("has_range", c_int32),
        ("min", _Element),
        ("max", _Element),
        ("start", c_uint64 * MAX_DIMS),
        ("count", c_uint64 * MAX_DIMS),
        ("tile", c_uint64 * MAX_DIMS),
    )


class AttributeInfo(_Growable):
    _fields_ = (("type", c_int), ("ndim", c_int32), ("count", c_uint64))


class Selection(_Growable):
    _fields_ = (
        ("ndim", c_int32),
        ("in_block", c_int32),
        ("block", c_uint64),
        ("start", _Dims),
        ("count", _Dims),
        ("stride", _Dims),
        ("memory_shape", _Dims),
        ("memory_start", _Dims),
    )


class Request(_Growable):
    _fields_ = (
        ("name", c_char_p),
        ("first_step", c_uint64),
        ("step_count", c_uint64),
        ("selection", POINTER(Selection)),
        ("type", c_int),
        ("status", c_int),
        ("out", c_void_p),
    )


class Counters(_Growable):
    _fields_ = (
        ("unix_time", c_double),
        *((name, c_uint64) for name in ("raw_bytes", "stored_bytes", "file_bytes")),
        *((name, c_uint64) for name in ("blocks", "null_blocks")),
        *((name, c_uint64 * 8) for name in ("put_sizes", "write_sizes")),
        *((f"seconds_{name}", c_double) for name in ("between", "putting", "collective")),
        *((f"seconds_{name}", c_double) for name in ("operator", "writing", "syncing", "waiting")),
        ("seconds_opening", c_double),
        ("operator_bytes", c_uint64),
    )


class DamageInfo(_Growable):
    _fields_ = (
        ("loss", c_int),
        ("status", c_int),
        ("step", c_uint64),
        ("file", c_char_p),
        ("name", c_char_p),
        ("message", c_char_p),
        ("block", c_uint64),
        ("ndim", c_int32),
        ("start", _Dims),
        ("count", _Dims),
    )


class Node(ctypes.Structure):
    _fields_ = (
        ("index", c_int32),
        ("count", c_int32),
        ("rank", c_int32),
        ("size", c_int32),
        ("memory", c_void_p),
    )


Producer = CFUNCTYPE(c_int, c_void_p, _Dims, _Dims, c_void_p)
Consumer = Producer
BoxVisitor = CFUNCTYPE(c_int, c_void_p, c_uint64, _Dims, _Dims)
DamageVisitor = CFUNCTYPE(c_int, c_void_p, POINTER(DamageInfo))
Progress = CFUNCTYPE(c_int, c_void_p, c_uint64)
Transfer = CFUNCTYPE(c_int, c_void_p, c_int32, c_void_p, c_uint64, c_double)
Share = CFUNCTYPE(c_int, c_void_p, c_uint64, POINTER(Node))
ByteReader = CFUNCTYPE(None, c_void_p, c_uint64, c_void_p, c_uint64, POINTER(c_uint64))
Release = CFUNCTYPE(None, c_void_p, c_int32)


class Observer(_Growable):
    _fields_ = (("context", c_void_p), ("damage", DamageVisitor), ("progress", Progress))


class Comm(_Growable):
    _fields_ = (
        ("context", c_void_p),
        ("rank", c_int32),
        ("size", c_int32),
        ("send", Transfer),
        ("receive", Transfer),
        ("share", Share),
        ("release", Release),
        ("any_thread", c_int32),
    )


_VARIABLE = (c_void_p, c_char_p, c_uint64)  # reader, name, step
_ATTRIBUTE = (c_void_p, c_char_p, c_char_p)  # reader or writer, variable, name
_ARCHIVE = (ByteReader, c_void_p, c_uint64)  # read, context, size
_DEFINITION = (c_void_p, c_char_p, c_int, c_int32)  # writer, name, type, ndim

# The result, then the arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "error_message": (c_char_p,),
    "version": (c_char_p,),
    "convert": (c_int, c_int, c_void_p, c_int, c_void_p, c_uint64),
    "strings_count": (c_uint64, c_void_p),
    "strings_get": (c_char_p, c_void_p, c_uint64),
    "strings_free": (None, c_void_p),
    "writer_open": (c_int, c_char_p, c_int, c_char_p, _Out),
    "writer_open_comm": (c_int, POINTER(Comm), c_char_p, c_int, c_char_p, _Out),
    "writer_step": (c_uint64, c_void_p),
    "define_array": (c_int, *_DEFINITION, _Dims, c_char_p, _Out),
    "define_local": (c_int, *_DEFINITION, c_char_p, _Out),
    "define_joined": (c_int, *_DEFINITION, _Dims, c_int32, c_char_p, _Out),
    "set_shape": (c_int, c_void_p, _Dims),
    "set_fill": (c_int, c_void_p, c_void_p),
    "put_from": (c_int, c_void_p, _Dims, _Dims, _Dims, _Dims, c_void_p),
    "put_streamed": (c_int, c_void_p, _Dims, _Dims, Producer, c_void_p),
    "put_string": (c_int, c_void_p, c_char_p),
    "set_attribute": (c_int, *_ATTRIBUTE, c_int, c_int32, c_uint64, c_void_p),
    "set_string_attribute": (c_int, *_ATTRIBUTE, c_int32, c_uint64, POINTER(c_char_p)),
    "commit": (c_int, c_void_p),
    "wait": (c_int, c_void_p),
    "test": (c_int, c_void_p, POINTER(c_int32)),
    "abort": (c_int, c_void_p),
    "writer_close": (c_int, c_void_p),
    "writer_abandon": (c_int, c_void_p, c_double),
    "reader_open": (c_int, c_char_p, c_char_p, _Out),
    "reader_open_comm": (c_int, POINTER(Comm), c_char_p, c_char_p, _Out),
    "reader_open_archive": (c_int, POINTER(Comm), *_ARCHIVE, c_char_p, c_char_p, _Out),
    "load_step_comm": (c_int, POINTER(Comm), c_void_p, c_uint64),
    "reader_close": (None, c_void_p),
    "reader_refresh": (c_int, c_void_p),
    "next_step": (c_uint64, c_void_p, c_uint64),
    "wait_for_step": (c_int, c_void_p, c_uint64, c_double),
    "inquire_dataset": (c_int, c_void_p, POINTER(DatasetInfo)),
    "inquire_step": (c_int, c_void_p, c_uint64, POINTER(StepInfo)),
    "list_variables": (c_int, c_void_p, c_uint64, _Out),
    "inquire_variable": (c_int, *_VARIABLE, POINTER(VariableInfo)),
    "inquire_block": (c_int, *_VARIABLE, c_uint64, POINTER(BlockInfo)),
    "read_selection": (c_int, *_VARIABLE, c_uint64, POINTER(Selection), c_int, c_void_p),
    "read_streamed": (c_int, *_VARIABLE, POINTER(Selection), c_int, Consumer, c_void_p),
    "read_batch": (c_int, c_void_p, POINTER(Request), c_uint64),
    "read_counters": (c_int, c_void_p, c_uint64, POINTER(Counters), c_uint64, POINTER(c_uint64)),
    "read_strings": (c_int, *_VARIABLE, _Out),
    "find_boxes": (c_int, *_VARIABLE, c_int, c_void_p, c_void_p, BoxVisitor, c_void_p),
    "list_attributes": (c_int, *_VARIABLE, _Out),
    "list_changed_attributes": (c_int, c_void_p, c_uint64, _Out),
    "inquire_attribute": (c_int, *_ATTRIBUTE, c_uint64, POINTER(AttributeInfo)),
    "read_attribute": (c_int, *_ATTRIBUTE, c_uint64, c_int, c_void_p, c_uint64),
    "read_string_attribute": (c_int, *_ATTRIBUTE, c_uint64, _Out),
    "verify_step": (c_int, c_void_p, c_uint64, POINTER(Observer)),
    "verify": (c_int, c_void_p, POINTER(Observer)),
    "find_last_good_step": (c_int, c_void_p, POINTER(c_uint64)),
}


def _load() -> ctypes.CDLL:
    path = os.environ.get("TUFF_LIBRARY") or os.path.join(os.path.dirname(__file__), "libtuff.so")
    try:
        library = ctypes.CDLL(path)
        for name, (result, *arguments) in _PROTOTYPES.items():
            function = getattr(library, f"tuff_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(
            f"cannot load {path}: {error}. tuff needs the C libraries that it was built with, at "
            "least C-Blosc and xxHash (Debian and Ubuntu: libblosc1 and libxxhash0)"
        ) from None
    return library


lib = _load()


def encode(text: str | bytes) -> bytes:
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"expected a string, not {type(text).__name__}")
    encoded = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else bytes(text)
    if b"\0" in encoded:
        raise ValueError(f"a name or string cannot hold a NUL character: {text[:80]!r}")
    return encoded


def decode(text: bytes) -> str:
    """Bytes that are not UTF-8 survive a round trip, as they do in file names."""
    return text.decode("utf-8", "surrogateescape")


def encode_options(options: Options) -> bytes:
    if isinstance(options, Mapping):
        options = ",".join(f"{key}={value}" for key, value in options.items())
    return encode(options or "")


def dims(values: Iterable[int], what: str = "size") -> ctypes.Array[c_uint64]:
    """A C array of sizes. ctypes alone would wrap what does not fit."""
    numbers = [operator.index(value) for value in values]
    if not all(0 <= number < 2**64 for number in numbers):
        raise ValueError(f"the {what} {tuple(numbers)} has a number outside 0 to 2**64 - 1")
    return (c_uint64 * len(numbers))(*numbers)
