"""xarray's values in tuff's types, and back. Times become integers with the attributes of CF."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._elements import type_of
from .._library import encode

_UNITS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_SINCE = " since 1970-01-01"


class Coding(NamedTuple):
    dtype: np.dtype[Any]
    """As xarray has it."""
    calendar: str | None = None
    """Of objects that are cftime's dates."""
    has_year_zero: bool | None = None
    is_bytes: bool | None = None
    """Of objects that are strings, as is the next."""
    missing: Any = None
    """For each None or NaN, by its position in C order."""

    @property
    def is_time(self) -> bool:
        return self.dtype.kind in "mM" or self.calendar is not None

    @property
    def stored_dtype(self) -> np.dtype[Any]:
        return np.dtype(np.int64) if self.is_time else self.dtype

    @property
    def attrs(self) -> dict[str, str]:
        """What tells other readers the meaning of the stored values."""
        if self.calendar is not None:
            return {"units": _UNITS["us"] + _SINCE, "calendar": self.calendar}
        if not self.is_time:
            return {}
        unit = _UNITS[np.datetime_data(self.dtype)[0]]
        if self.dtype.kind == "m":
            return {"units": unit, "dtype": self.dtype.name}
        return {"units": unit + _SINCE, "calendar": "proleptic_gregorian"}

    def _by_cftime(self, function: str, values: NDArray[Any], dtype: Any) -> NDArray[Any]:
        import cftime

        convert = getattr(cftime, function)
        flat = convert(values.ravel(), **self.attrs, has_year_zero=self.has_year_zero)
        return np.asarray(flat, dtype).reshape(values.shape)

    def encoded(self, values: NDArray[Any]) -> NDArray[Any]:
        """With missing strings, it takes only the whole array, as `decoded` does."""
        if self.calendar is not None:
            return self._by_cftime("date2num", values, np.int64)
        if self.is_time:
            return np.asarray(values, self.dtype.newbyteorder("=")).view(np.int64)
        if self.missing:
            values = values.copy()
            values.flat[list(self.missing)] = b"" if self.is_bytes else ""
        return values

    def decoded(self, cells: NDArray[Any]) -> NDArray[Any]:
        if self.calendar is not None:
            return self._by_cftime("num2date", cells, object)
        if cells.dtype.kind == "O" and (self.is_bytes or self.dtype.kind == "S"):
            cells = np.asarray(np.frompyfunc(encode, 1, 1)(cells), object)
        for position, value in (self.missing or {}).items():
            cells.flat[position] = value
        return cells.astype(self.dtype, copy=False)


def coding_of_type(dtype: np.dtype[Any]) -> Coding:
    """For any type but objects; a TypeError if tuff cannot hold it."""
    coding = Coding(dtype)
    if dtype.names is None:
        type_of(coding.stored_dtype)
    return coding


def coding_of_objects(values: NDArray[Any]) -> Coding:
    """They must be dates of one calendar, or strings of one kind."""
    first: Any = values.flat[0] if values.size else ""
    if type(first).__module__.startswith("cftime"):
        rules = {(getattr(x, "calendar", ""), getattr(x, "has_year_zero", 0)) for x in values.flat}
        if len(rules) > 1 or not first.calendar:
            raise TypeError("its dates must all have one calendar")
        return Coding(values.dtype, first.calendar, first.has_year_zero)
    missing = {
        position: item
        for position, item in enumerate(values.flat)
        if item is None or (isinstance(item, (float, np.floating)) and np.isnan(item))
    }
    kinds = {type(item) for position, item in enumerate(values.flat) if position not in missing}
    if not kinds <= {str, np.str_} and not kinds <= {bytes, np.bytes_}:
        names = ", ".join(sorted(kind.__name__ for kind in kinds))
        raise TypeError(f"objects must be all str, all bytes or all cftime's dates, not {names}")
    is_bytes = any(issubclass(kind, bytes) for kind in kinds)
    return Coding(values.dtype, is_bytes=is_bytes, missing=missing or None)
