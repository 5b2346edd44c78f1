"""Writing what the library has no type for: arrays of strings, and structured arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._attributes import SIZES
from ._elements import DTYPES, STRING, Kind, as_array, converted, type_of
from ._errors import check
from ._library import encode, lib
from ._records import Path, describe, member_of, members
from ._strings import PYTHON_TYPE
from ._writable import Shape, WritableVariable, as_tuple, shape_dims


def is_composite(dtype: np.dtype[Any], shape: tuple[int | None, ...]) -> bool:
    return dtype.names is not None or (bool(shape) and type_of(dtype) == STRING)


class WritableStrings(WritableVariable):
    """A global array, which is put whole, or an array that is joined along its only dimension."""

    def __init__(self, stored: WritableVariable, kind: Kind, shape: tuple[int | None, ...]) -> None:
        super().__init__(stored._session, stored._pointer, stored.name, kind, stored.dtype, shape)

    def resize(self, shape: Shape) -> None:
        sizes = as_tuple(shape)
        self._check_ndim("new shape", sizes)
        shape_dims(sizes, self._kind is Kind.JOINED_ARRAY)
        self._shape = sizes

    def set_fill(self, value: ArrayLike) -> None:
        raise TypeError(f"{self.name!r} holds strings, which have no fill value")

    def _checked(
        self, array: NDArray[Any], start: object, shape: tuple[int | None, ...]
    ) -> NDArray[Any]:
        self._check_ndim("block's shape", array.shape)
        for text in array.flat:
            encode(text)
        if self._kind is Kind.JOINED_ARRAY:
            if start is not None:
                raise ValueError(f"{self.name!r} is a {self._kind}, whose blocks take no start")
            return array
        is_whole = array.shape == shape and not np.any(start)  # type: ignore[call-overload]
        if not is_whole or self._session.rank or self.name in self._session.whole_arrays:
            raise ValueError(
                f"{self.name!r} is an array of strings, which rank 0 puts whole, once a step; "
                "one from define_joined takes parts"
            )
        return array

    def put(self, data: Any, start: int | Sequence[int] | None = None) -> None:
        array = self._checked(as_array(data), start, self._shape)
        if self._kind is Kind.GLOBAL_ARRAY:
            self.attrs._set_sizes(SIZES, array.shape, array.ndim > 1 or not array.size)
            self._session.whole_arrays.add(self.name)
        if array.size:
            self.attrs[PYTHON_TYPE] = "bytes" if isinstance(array.flat[0], bytes) else "str"
        elif self._kind is Kind.GLOBAL_ARRAY:
            self.attrs[PYTHON_TYPE] = "bytes" if array.dtype.kind == "S" else "str"
        with self._session.use():
            for text in array.flat:
                check(lib.tuff_put_string(self._pointer, encode(text)))


def checked_members(name: str, dtype: np.dtype[Any]) -> list[tuple[Path, str, Any, Any]]:
    """As `members`, with each one's variable after its path."""
    found = [(path, "/".join((name, *path)), base, own) for path, base, own in members(dtype)]
    if len({variable for _, variable, _, _ in found}) < max(len(found), 1):
        raise TypeError(f"{name!r}: the members of {dtype} must exist, and differ in their paths")
    for _, _, base, _ in found:
        type_of(base)
    return found


class WritableRecords(WritableVariable):
    """Hands each call on to the variables of its members."""

    def __init__(
        self,
        name: str,
        dtype: np.dtype[Any],
        shape: tuple[int | None, ...],
        variables: dict[Path, WritableVariable],
    ) -> None:
        first = next(iter(variables.values()))
        kind = Kind.JOINED_ARRAY if None in shape else Kind.GLOBAL_ARRAY
        kind = kind if shape else Kind.GLOBAL_VALUE
        super().__init__(first._session, first._pointer, name, kind, dtype, shape)
        self._members = variables

    def _own(self, member: WritableVariable) -> tuple[int | None, ...]:
        return member.shape[len(self._shape) :]

    def _parts(self, array: NDArray[Any]) -> dict[Path, NDArray[Any]]:
        """Each member's cells, once it is known that they can be read back as they are."""
        if array.dtype.names is None or {m[0] for m in members(array.dtype)} != set(self._members):
            raise TypeError(f"{self.name!r} holds {self._dtype}, not {array.dtype}")
        parts = {}
        for path, base, own in members(self._dtype):
            part = parts[path] = as_array(member_of(array, path))
            name = self._members[path].name
            if part.shape != array.shape + own:
                raise ValueError(f"{name!r} has {own} cells in each record")
            if type_of(base) != STRING:
                if type_of(part.dtype) != type_of(base):
                    parts[path] = converted(part, DTYPES[type_of(base)])
            elif part.dtype != base and np.any(part.astype(base) != part):
                raise ValueError(f"{name!r} has the type {base}, which cannot hold these strings")
        return parts

    def _corner(self, member: WritableVariable, start: Any) -> Any:
        return None if start is None else (*as_tuple(start), *(0 for _ in self._own(member)))

    def _checked(
        self, array: NDArray[Any], start: object, shape: tuple[int | None, ...]
    ) -> NDArray[Any]:
        for path, part in self._parts(array).items():
            member = self._members[path]
            member._checked(part, self._corner(member, start), shape + self._own(member))
        return array

    def resize(self, shape: Shape) -> None:
        sizes = as_tuple(shape)
        self._check_ndim("new shape", sizes)
        for member in self._members.values():
            member.resize(sizes + self._own(member))
        self._shape = sizes

    def set_fill(self, value: ArrayLike) -> None:
        for path, part in self._parts(np.asarray(value, self._dtype)).items():
            self._members[path].set_fill(part)

    def put(self, data: Any, start: int | Sequence[int] | None = None) -> None:
        array = as_array(data) if hasattr(data, "dtype") else np.array(data, self._dtype)
        if array.shape == (0,) and self._shape:
            array = np.empty((0,) * len(self._shape), self._dtype)
        self._check_ndim("block's shape", array.shape)
        for path, part in self._parts(self._checked(array, start, self._shape)).items():
            self._members[path].put(part, self._corner(self._members[path], start))
        self.attrs[PYTHON_TYPE] = repr(describe(self._dtype))
