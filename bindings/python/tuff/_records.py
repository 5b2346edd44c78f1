"""Structured arrays. As `tuff convert` does for a compound, each member is the variable
NAME/member."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._array import Array
from ._attributes import Attributes
from ._elements import STRING, type_of
from ._indexing import as_slice
from ._library import encode
from ._pin import Pin
from ._strings import PYTHON_TYPE, ShapedStrings, empty_strings, shaped
from ._variable import Variable

Path = tuple[str, ...]


def members(dtype: np.dtype[Any]) -> Iterator[tuple[Path, np.dtype[Any], tuple[int, ...]]]:
    """For each that has none itself: its names from the top, its type, and its own dimensions."""
    for name in dtype.names or ():
        field = dtype[name]
        if field.base.names is None:
            yield (name,), field.base, field.shape
        for path, base, shape in members(field.base):
            yield (name, *path), base, field.shape + shape


def member_of(array: NDArray[Any], path: Path) -> NDArray[Any]:
    for name in path:
        array = array[name]
    return array


def describe(dtype: np.dtype[Any]) -> Any:
    """As NumPy's own files do, but without padding."""
    if dtype.names is None:
        return dtype.str
    fields = [(name, dtype[name]) for name in dtype.names]
    return [(name, describe(f.base), f.shape)[: 3 if f.shape else 2] for name, f in fields]


def find_variable(pin: Pin, name: str, mark: str = PYTHON_TYPE) -> Any:
    """The variable of that name. What has the attribute mark is given in the form it was put in."""
    try:
        return shaped(Variable(pin, name), mark)
    except KeyError:
        attrs = Attributes(pin, name)
        with contextlib.suppress(KeyError, ValueError, TypeError, SyntaxError):
            if mark in attrs and (strings := empty_strings(pin, name)):
                return strings
            return Records(pin, name, np.dtype(ast.literal_eval(attrs[PYTHON_TYPE])))
        raise


class Records(Array):
    """A structured array in one step. A member's name as the index gives its variable."""

    def __init__(self, pin: Pin, name: str, dtype: np.dtype[Any]) -> None:
        self.name = name
        self._pin = pin
        self._dtype = dtype
        self._members: dict[Path, Variable] = {}
        shapes, absent = set(), []
        for path, base, own in members(dtype):
            try:
                member = self._members[path] = find_variable(pin, "/".join((name, *path)))
            except KeyError:
                if type_of(base) != STRING:
                    raise
                absent.append(path)
            else:
                shapes.add(member.shape[: member.ndim - len(own)])
        self._shape: tuple[int, ...]
        (self._shape,) = shapes
        for path in absent:  # joined strings leave no variable in a step that has none
            if self._shape != (0,):
                raise KeyError(f"{name!r} lacks its member {'/'.join(path)!r}")
            self._members[path] = ShapedStrings(pin, "/".join((name, *path)), (0,))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._pin, self.name)

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, str):
            return find_variable(self._pin, f"{self.name}/{key}")
        return self.read(key)

    def _checked_dtype(self, dtype: DTypeLike | None) -> np.dtype[Any]:
        if dtype is not None and np.dtype(dtype) != self._dtype:
            raise TypeError(f"{self.name!r} is read as {self._dtype}, not as {np.dtype(dtype)}")
        return self._dtype

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        for path, member in self._members.items():
            cells, field = member[(*map(as_slice, ranges), ...)], member_of(out, path)
            is_text = field.dtype.kind == "S" and cells.dtype.hasobject
            field[...] = np.frompyfunc(encode, 1, 1)(cells) if is_text else cells

    def _range(self) -> tuple[Any, Any]:
        return None, None

    def _neighbourhood(self) -> list[int]:
        return next(iter(self._members.values()))._neighbourhood()[: self.ndim]

    @property
    def chunks(self) -> tuple[tuple[int, ...], ...]:
        """As Variable.chunks."""
        return next(iter(self._members.values())).chunks[: self.ndim]

    def __dask_tokenize__(self) -> object:
        return [member.__dask_tokenize__() for member in self._members.values()]

    def __repr__(self) -> str:
        return f"<tuff.Records {self.name!r}, step {self._pin.number}: {self.shape} {self.dtype}>"
