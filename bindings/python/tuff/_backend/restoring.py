"""The xarray object that `tuff.save` put into a step."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from xarray.core import indexing
from xarray.indexes import PandasMultiIndex

from .._attributes import Attributes
from .._elements import STRING, type_of
from .._pin import Pin
from .._reader import Reader
from .._records import Records
from .._strings import ShapedStrings
from .._variable import Variable
from . import extensions, manifest
from .coding import Coding
from .lazy import Cells, PreferredChunks

FORMS: dict[str, Callable[[Any], Any]] = {
    "array": np.asarray,
    "scalar": lambda value: value,
    "python": lambda value: value if isinstance(value, (str, list)) else value.tolist(),
    "tuple": lambda value: tuple(value if isinstance(value, list) else value.tolist()),
}
_DECODERS = ("mask_and_scale", "decode_times", "decode_timedelta", "concat_characters")


class _Decoded(Cells):
    def __init__(self, array: Any, coding: Coding) -> None:
        super().__init__(array)
        self.dtype = coding.dtype
        self._coding = coding

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return self._coding.decoded(super().__getitem__(key))


def _attrs(pin: Pin, entries: Mapping[Any, Mapping[str, Any]]) -> dict[Any, Any]:
    stored, attrs = Attributes(pin, None), {}
    for key, entry in entries.items():
        ((form, what),) = entry.items()
        with contextlib.suppress(KeyError):  # `tuff convert` was told to leave it out
            attrs[key] = what if form == "value" else FORMS[form](stored[what])
    return attrs


def _array(pin: Pin, name: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
    if dtype.names is not None:
        return Records(pin, name, dtype)
    if shape and type_of(dtype) == STRING:
        return ShapedStrings(pin, name, shape)
    return Variable(pin, name)


def _variable(pin: Pin, entry: Mapping[str, Any], decoders: Mapping[str, Any]) -> xr.Variable:
    dims = [dim for dim, _ in entry["sizes"]]
    shape = tuple(size for _, size in entry["sizes"])
    coding, attrs = Coding(**entry["coding"]), _attrs(pin, entry["attrs"])
    note, decodes = entry["pandas"], decoders.get("decode_times")
    if coding.dtype.kind == "m":
        decodes = decoders.get("decode_timedelta", decodes)
    if coding.is_time and decodes is False:
        coding, attrs, note = Coding(coding.stored_dtype), attrs | coding.attrs, {}
    if not math.prod(shape):
        return xr.Variable(dims, extensions.restored(np.empty(shape, coding.dtype), note), attrs)
    array = _array(pin, entry["stored"], coding.stored_dtype, shape)
    if note:
        return xr.Variable(dims, extensions.restored(coding.decoded(array[...]), note), attrs)
    if coding.missing:
        return xr.Variable(dims, coding.decoded(array[...]), attrs, fastpath=True)
    values = indexing.LazilyIndexedArray(_Decoded(array, coding))
    return xr.Variable(dims, values, attrs, {"preferred_chunks": PreferredChunks(array, dims)})


def _dataset(
    pin: Pin, group: Mapping[str, Any], dropped: Container[Any], decoders: Mapping[str, Any]
) -> xr.Dataset:
    entries, variables = group["variables"], {}
    for name, entry in entries.items():
        if "stored" in entry and name not in dropped:
            with contextlib.suppress(KeyError):  # `tuff convert` was told to leave it out
                variables[name] = _variable(pin, entry, decoders)
    coords = {name: variables.pop(name) for name in group["coords"] if name in variables}
    dataset = xr.Dataset(variables, coords, _attrs(pin, group["attrs"]))
    if any(decoders.values()):  # the values are as they were saved, so none is on by default
        chosen: dict[str, Any] = dict.fromkeys((*_DECODERS, "decode_coords"), False)
        dataset = xr.decode_cf(dataset, **(chosen | dict(decoders)))
    for first, *levels in group["indexes"]:
        if first not in dataset.xindexes and all(name in coords for name in levels or [first]):
            dataset = dataset.set_xindex(levels or [first], PandasMultiIndex if levels else None)
            dataset.variables[first].attrs = _attrs(pin, entries[first]["attrs"])
    return dataset


class Saved(NamedTuple):
    datasets: dict[str, xr.Dataset]
    """By their paths from the group that was asked for, which has what it inherits."""
    name: str | None


def find_saved(
    reader: Reader,
    group: str | None,
    step: int | None,
    dropped: str | Iterable[str] | None,
    decoders: Mapping[str, Any],
    tree: bool,
) -> Saved | None:
    """None unless one step is meant, and what was saved in it has the form that is asked for."""
    if step is None and len(reader._numbers()) != 1:
        return None
    chosen = reader.step(-1 if step is None else step)
    description = manifest.MANIFEST in chosen and manifest.loads(chosen[manifest.MANIFEST][()])
    root = "/" + (group or "").strip("/")
    if not description or root not in description["groups"]:
        return None
    if tree and any("/" in str(name) for name in description["groups"]["/"]["variables"]):
        return None  # a tree cannot have such names, so they are split as in any dataset
    names = {dropped} if isinstance(dropped, str) else set(dropped or ())
    prefix, above, below = root.rstrip("/") + "/", {}, {}
    for path, entry in description["groups"].items():
        if prefix.startswith(path.rstrip("/") + "/"):
            above[path] = _dataset(chosen._pin, entry, names, decoders)
        elif tree and path.startswith(prefix):
            below[path[len(prefix) - 1 :]] = _dataset(chosen._pin, entry, names, decoders)
    top = above["/"] if root == "/" else xr.DataTree.from_dict(above)[root].to_dataset()
    return Saved({"/": top, **below}, root.rpartition("/")[2] or description["name"])
