"""Reading attributes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._elements import DTYPES, STRING
from ._library import AttributeInfo, encode, lib
from ._names import look_up
from ._pin import Pin

SIZES = "DIMENSION_SIZES"
"""The shape of what is stored flat: an attribute of strings, or NAME.SIZES for an attribute."""


def shape_in(sizes: Any) -> tuple[int, ...] | None:
    """The shape that a value of that attribute gives."""
    fits = isinstance(sizes, np.ndarray) and sizes.dtype == np.uint64 and sizes.size
    return tuple(sizes.tolist()) if fits else None


class Attributes(Mapping[str, Any]):
    """Attributes as of one step: NumPy scalars and arrays, strings and lists of strings."""

    def __init__(self, pin: Pin, owner: str | None) -> None:
        self._pin = pin
        self._owner = None if owner is None else encode(owner)

    def _names(self) -> list[str]:
        names = self._pin.strings(lib.tuff_list_attributes, self._owner, self._pin.step)
        known, suffix = set(names), f".{SIZES}"
        return [n for n in names if not (n.endswith(suffix) and n[: -len(suffix)] in known)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __getitem__(self, name: str) -> Any:
        return look_up(name, self._read)

    def _read(self, name: str) -> Any:
        value = self._read_flat(name)
        if isinstance(value, (list, np.ndarray)):
            with contextlib.suppress(KeyError, ValueError):  # it has no sizes, or stale ones
                shape = shape_in(self._read_flat(f"{name}.{SIZES}")) or (-1,)
                if isinstance(value, list):
                    return np.array(value, object).reshape(shape).tolist()
                return value.reshape(shape)
        return value

    def _read_flat(self, name: str) -> Any:
        pin, which = self._pin, (self._owner, encode(name), self._pin.step)
        info = AttributeInfo()
        pin.call(lib.tuff_inquire_attribute, *which, info, missing=KeyError)
        if info.type == STRING:
            texts = pin.strings(lib.tuff_read_string_attribute, *which)
            return texts if info.ndim else texts[0]
        values = np.empty(info.count, DTYPES[info.type])
        pin.call(lib.tuff_read_attribute, *which, info.type, values.ctypes.data, values.size)
        return values if info.ndim else values[0]

    def __repr__(self) -> str:
        if self._pin.handle.closed:
            return "<tuff.Attributes of a closed reader>"
        return f"<tuff.Attributes {dict(self)}>"
