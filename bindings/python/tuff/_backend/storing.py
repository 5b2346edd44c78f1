"""Putting an xarray object into a step.

Arrays and attributes are stored as any reader expects them. The manifest adds what only xarray
needs to rebuild the object: which of them belong to it, and their types in Python.
"""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr

from .._attributes import SIZES
from .._composite import checked_members
from .._elements import STRING, as_array, type_of
from .._library import encode
from .._strings import PYTHON_TYPE
from .._writer import Writer
from . import extensions, manifest
from .coding import coding_of_objects, coding_of_type
from .streaming import Target, put_in_slabs, stream


@contextlib.contextmanager
def _about(what: str) -> Iterator[None]:
    """Names the part of the object that is refused."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if type(error) not in (TypeError, ValueError):
            raise
        raise type(error)(f"{what}: {error}") from error


def _form_of(value: Any) -> str | None:
    """How an attribute gives value back: a key of restoring.FORMS, or None if it cannot."""
    if type(value) is np.ndarray or isinstance(value, np.generic):
        is_plain = value.dtype.kind in "biufc" and value.dtype.isnative
        return ("array" if type(value) is np.ndarray else "scalar") if is_plain else None
    items = value if type(value) in (list, tuple) else [value]
    kinds = set(map(type, items))
    if len(kinds) != 1 or not kinds <= {bool, int, float, complex, str}:
        return None
    return "tuple" if type(value) is tuple else "python"


def _is_storable(name: str, value: Any) -> bool:
    try:
        array = as_array(value)
        texts = list(array.flat) if type_of(array.dtype) == STRING else []
        return all(encode(text).decode() == text for text in (name, *texts))
    except (TypeError, ValueError, OverflowError):
        return False


class _Storing:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._arrays = {manifest.MANIFEST}
        self._attributes: set[str] = set()
        self.chunked: list[tuple[Any, Target]] = []

    def _set(self, name: str, value: Any) -> None:
        self._writer.attrs[name] = value
        self._attributes.add(name)

    def _attrs(self, prefix: str, attrs: Mapping[Any, Any]) -> dict[Any, Any]:
        """For each, its form and full name, or else its value."""
        entries: dict[Any, Any] = {}
        for key, value in attrs.items():
            name, form = f"{prefix}{key}", _form_of(value)
            is_free = name not in self._attributes and not name.endswith((SIZES, PYTHON_TYPE))
            if form and key and is_free and _is_storable(name, value):
                self._set(name, value)
                entries[key] = {form: name}
            else:
                with _about(f"the attribute {name!r}"):
                    manifest.tagged([key, value])
                entries[key] = {"value": value}
        return entries

    def _free_name(self, name: str, dtype: np.dtype[Any]) -> str:
        while True:
            members = checked_members(name, dtype) if dtype.names is not None else []
            names = {name, *(member for _, member, _, _ in members)}
            if name and self._arrays.isdisjoint(names):
                self._arrays |= names
                return name
            name += "_"

    def _variable(self, name: str, variable: xr.Variable, is_index: bool) -> dict[str, Any]:
        note: dict[str, Any] = {}
        if not isinstance(variable.dtype, np.dtype):
            values, note = extensions.flattened(variable.to_index().array)
            variable = xr.Variable(variable.dims, values, fastpath=True)
        if variable.dtype.kind == "O" or hasattr(variable.dtype, "na_object"):
            variable = xr.Variable(variable.dims, variable.values.astype(object), fastpath=True)
            coding = coding_of_objects(variable.values)
        else:
            coding = coding_of_type(variable.dtype)
        name, stored = self._free_name(name, coding.dtype), coding.stored_dtype
        # A lossy operator must not move the labels by which values are found.
        options = "operator=none" if is_index else None
        target = Target(self._writer.define(name, stored, variable.shape, options=options), coding)
        types = [m[2] for m in checked_members(name, stored)] if stored.names else [stored]
        if STRING in map(type_of, types) or coding.dtype == object:
            target[...] = variable.values
        elif variable.chunks and hasattr(variable.data, "dask"):
            self.chunked.append((variable.data, target))
        else:
            put_in_slabs(variable, target)
        dims = {"dims": [str(dim) for dim in variable.dims]} if variable.ndim else {}
        for key, value in {**dims, **coding.attrs, **extensions.meaning_of(note)}.items():
            self._set(f"{name}/{key}", value)
        return {
            "stored": name,
            "sizes": [[dim, size] for dim, size in zip(variable.dims, variable.shape)],
            "coding": {key: value for key, value in coding._asdict().items() if value is not None},
            "pandas": note,
        }

    def group(self, path: str, dataset: xr.Dataset) -> dict[str, Any]:
        prefix = f"{path}/".lstrip("/")
        indexes = [
            list(coords)
            for index, coords in dataset.xindexes.group_by_index()
            if type(index) in (xr.indexes.PandasIndex, xr.indexes.PandasMultiIndex)
        ]
        stacked = [names[0] for names in indexes if len(names) > 1]  # tuples of the others
        variables: dict[Hashable, Any] = {}
        for name, variable in dataset.variables.items():
            if name in stacked:
                variables[name] = {"attrs": self._attrs(f"{prefix}{name}/", variable.attrs)}
                continue
            with _about(f"the variable {f'{prefix}{name}'!r}"):
                entry = self._variable(f"{prefix}{name}", variable, name in dataset.xindexes)
            variables[name] = entry | {"attrs": self._attrs(f"{entry['stored']}/", variable.attrs)}
        if labels := [str(n) for n in dataset.coords if n not in dataset.dims]:
            self._set(f"{prefix}coordinates", " ".join(labels))
        return {
            "variables": variables,
            "coords": list(dataset.coords),
            "indexes": indexes,
            "attrs": self._attrs(prefix, dataset.attrs),
        }


def datasets_of(data: Any) -> dict[str, xr.Dataset]:
    """By the paths of their groups."""
    if isinstance(data, xr.DataArray):  # as xarray stores one, so that open_dataarray finds it
        named = data.name is not None and data.name not in (*data.coords, *data.dims)
        dataset = data.to_dataset(name=data.name if named else "__xarray_dataarray_variable__")
        if not named and data.name is not None:
            dataset.attrs["__xarray_dataarray_name__"] = data.name
        return {"/": dataset}
    if isinstance(data, xr.Dataset):
        return {"/": data}
    if isinstance(data, xr.DataTree):
        return {
            "/" + node.relative_to(data) * (node is not data): node.to_dataset(inherit=node is data)
            for node in data.subtree
        }
    raise TypeError(f"save takes a Dataset, a DataTree or a DataArray, not {type(data).__name__}")


def name_of(data: Any) -> str | None:
    return data.name if isinstance(data, xr.DataTree) else None


def store(writer: Writer, datasets: Mapping[str, xr.Dataset], name: str | None) -> None:
    """name is that of a tree's root."""
    storing = _Storing(writer)
    groups = {path: storing.group(path, dataset) for path, dataset in datasets.items()}
    writer[manifest.MANIFEST] = manifest.dumps({"name": name, "groups": groups})
    stream(storing.chunked)
