"""A dataset's variables and attributes, laid out in xarray's groups and dimensions."""

from __future__ import annotations

import warnings
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from xarray.core import indexing

from .._attributes import SIZES, Attributes
from .._axes import NAME_ATTRIBUTES, dimension_names
from .._history import CODING, History
from .._reader import Reader
from .._series import Series
from .._strings import PYTHON_TYPE, ShapedStrings, empty_strings, shaped
from .._variable import Variable
from . import netcdf
from .joining import Unjoinable, join, parts_of
from .lazy import Cells, PreferredChunks
from .manifest import MANIFEST

_Path = tuple[str, ...]
# For each name of a dimension, its size; for steps, their numbers.
_Extents = dict[str, object]


def _split(name: str) -> _Path:
    return tuple(part for part in name.split("/") if part not in ("", "."))


class _Entry(NamedTuple):
    array: Variable | Series
    values: Any  # lazy
    attrs: dict[str, Any]
    labels: list[str | None]  # of its dimensions, the steps aside


def _claim(name: str, size: int, extent: object, extents: _Extents, taken: list[str]) -> str:
    """name, unless it stands for another extent or is taken."""
    if extents.get(name, extent) != extent:
        name = f"{name}_{size}"
    # With new names in each step, underscores alone would grow without end.
    if isinstance(extent, tuple) and all(
        extents.get(n, extent) != extent for n in (name, f"{name}_")
    ):
        name = f"{name}_from_{extent[0]}"
    while name in taken or extents.get(name, extent) != extent:
        name += "_"
    extents[name] = extent
    return name


def _dataset(
    entries: dict[str, _Entry],
    attrs: dict[str, Any],
    extents: _Extents,
    from_netcdf: bool,
    children: Iterable[str] = (),
) -> xr.Dataset:
    if from_netcdf:  # its names stay, but for those that xarray refuses
        reserved = {name for name, entry in entries.items() if not entry.values.shape}
    else:  # xarray takes what has a dimension's name for its coordinate, which openPMD's E/x is not
        reserved = {*children, *(name for name, entry in entries.items() if entry.labels != [name])}

    def claim(label: str, size: int, extent: object, taken: list[str]) -> str:
        return _claim(f"{label}_axis" if label in reserved else label, size, extent, extents, taken)

    steps = {n: tuple(e.array.steps) for n, e in entries.items() if isinstance(e.array, Series)}
    step_dims = {
        numbers: claim("step", len(numbers), numbers, [])
        for numbers in sorted(set(steps.values()), key=lambda numbers: (-len(numbers), numbers))
    }
    variables = {}
    for name, (array, values, own, labels) in entries.items():
        dims = [step_dims[steps[name]]] if name in steps else []
        for axis, (label, size) in enumerate(zip(labels, values.shape[len(dims) :])):
            dims.append(claim(label or f"dim_{axis}", size, size, [] if from_netcdf else dims))
        variables[name] = xr.Variable(
            dims,
            values,
            own,
            {"preferred_chunks": PreferredChunks(array, dims)},
        )
    return xr.Dataset(variables, {dim: list(n) for n, dim in step_dims.items()}, attrs)


def _empty_strings(attrs: Attributes, variables: Container[str]) -> dict[str, ShapedStrings]:
    found = {}
    for name in attrs:
        owner, _, leaf = name.rpartition("/")
        is_bare = owner and leaf == SIZES and owner not in variables
        if is_bare and (strings := empty_strings(attrs._pin, owner)):
            found[owner] = strings
    return found


def _is_steady_index(series: Series) -> bool:
    first = series.variables[0]
    if first.ndim != 1 or dimension_names(first) != list(_split(first.name)[-1:]):
        return False
    labels = first[...]
    return all(np.array_equal(labels, later[...]) for later in series.variables[1:])


class Contents:
    """The variables and other attributes below a group, by their paths from there."""

    def __init__(
        self,
        reader: Reader,
        group: str | None,
        step: int | None,
        dropped: str | Iterable[str] | None,
        decoders: Mapping[str, Any],
        tree: bool,
    ) -> None:
        self._history = History(lambda step: reader._step(step)._pin, reader._numbers())
        self._decoders = decoders
        self._root = _split(group or "")
        source = reader if step is None else reader.step(step)
        unwanted = {
            _split(name) for name in ([dropped] if isinstance(dropped, str) else dropped or ())
        }
        attrs = source.attrs
        self._netcdf = netcdf.recognises(attrs)
        self._shown: Any = netcdf.own_attributes if self._netcdf else dict
        everything = list(source)
        names = {n: path for n in everything if n != MANIFEST and (path := self._below(n))}
        self._is_saved = MANIFEST in everything
        empty = _empty_strings(attrs, names)
        names.update({name: path for name in empty if (path := self._below(name))})
        self.attrs = {
            path: attrs[name]
            for name in attrs
            if (path := self._below(name)) and name.rpartition("/")[0] not in names
        }
        # For the bounds of a variable, that variable.
        self._bounded = {
            (*_split(owner)[:-1], str(attrs[name])): owner
            for name in attrs
            if name.endswith("/bounds") and (owner := name.rpartition("/")[0]) in names
        }
        if self._root and not names and not self.attrs:
            raise KeyError(f"{reader.path}: no group {group!r}")
        self._stored = list(names.values()) * self._netcdf  # a group may hold only dimensions
        if self._netcdf and not tree:
            names = self._without_subgroups(names)
        self.entries: list[tuple[_Path, _Entry]] = []
        left_out: dict[str, list[str]] = {"shape": [], "meaning": []}
        for name, stored in names.items():
            path = (*stored[:-1], netcdf.own_name(stored[-1])) if self._netcdf else stored
            if path in unwanted or path[-1:] in unwanted:
                continue
            array = empty[name] if name in empty else source[name]
            if self._netcdf and netcdf.is_bare_dimension(array.attrs):
                continue
            if isinstance(array, Series) and self._never_changes(array):
                array = array.variables[-1]  # a writer deletes that one last
            try:
                self.entries.append((path, self._entry(shaped(array), path, tree)))
            except ValueError as error:
                left_out["meaning" if isinstance(error, Unjoinable) else "shape"].append(str(error))
        for lack, reasons in left_out.items():
            shown = reasons[:3] + ["..."] * (len(reasons) > 3) if lack == "shape" else reasons
            if shown:
                warnings.warn(f"left out for lack of one {lack}: {'; '.join(shown)}", stacklevel=2)

    def _never_changes(self, series: Series) -> bool:
        """It was put once, or saved as the same index, and its values keep their meaning."""
        if len(series) == 1:
            return True
        owners = filter(None, [series.name, self._bounded.get(_split(series.name))])
        put_once = series.variables[0].put_step == series.variables[-1].put_step
        is_same = put_once or (self._is_saved and _is_steady_index(series))
        return is_same and len(self._history.spells(series.steps, *owners)) == 1

    def _without_subgroups(self, names: dict[str, _Path]) -> dict[str, _Path]:
        """netCDF shows one group at a time. One with dimensions is a compound's members."""
        compounds = {path[0] for path in self.attrs if path[1:] == (netcdf.PATHS,)}
        self.attrs = {p: v for p, v in self.attrs.items() if len(p) == 1 or p[0] in compounds}
        return {name: p for name, p in names.items() if len(p) == 1 or p[0] in compounds}

    def _entry(self, array: Variable | Series, path: _Path, tree: bool) -> _Entry:
        values, attrs = indexing.LazilyIndexedArray(Cells(array)), dict(array.attrs)
        last = array.variables[-1] if isinstance(array, Series) else array
        if isinstance(array, Series):
            parts = parts_of(array, self._history, self._bounded.get(_split(array.name)))
            by_step = {*CODING, *(key for part in parts for key in part.attrs)}
            meaning = parts[0].attrs
            if len(parts) > 1:
                values, meaning = join(path[-1] if tree else "/".join(path), parts, self._decoders)
            attrs = {key: attrs[key] for key in attrs if key not in by_step} | meaning
        hidden: tuple[str, ...] = () if self._netcdf else NAME_ATTRIBUTES
        hidden += (SIZES, PYTHON_TYPE) * isinstance(last, ShapedStrings)
        attrs = self._shown({key: attrs[key] for key in attrs if key not in hidden})
        labels = netcdf.own_dimensions(last) if self._netcdf else dimension_names(last)
        return _Entry(array, values, attrs, labels)

    def _below(self, name: str) -> _Path:
        path = _split(name)
        return path[len(self._root) :] if path[: len(self._root)] == self._root else ()

    def flat(self) -> xr.Dataset:
        entries: dict[str, _Entry] = {}
        for path, entry in self.entries:
            entries[_unused("/".join(path), entries)] = entry
        attrs = {"/".join(path): value for path, value in self.attrs.items()}
        return _dataset(entries, self._shown(attrs), {}, self._netcdf)

    def by_group(self, aligned: bool) -> dict[str, xr.Dataset]:
        """In netCDF a dimension may hide its parent's, which a tree does not allow."""
        paths = [*self.attrs, *(path for path, _ in self.entries), *self._stored]
        groups = sorted({(), *(path[:depth] for path in paths for depth in range(len(path)))})
        children: dict[_Path, set[str]] = {group: set() for group in groups}
        entries: dict[_Path, dict[str, _Entry]] = {group: {} for group in groups}
        attrs: dict[_Path, dict[str, Any]] = {group: {} for group in groups}
        for group in groups[1:]:
            children[group[:-1]].add(group[-1])
        for path, entry in self.entries:
            entries[path[:-1]][_unused(path[-1], entries[path[:-1]], children[path[:-1]])] = entry
        for path, value in self.attrs.items():
            attrs[path[:-1]][path[-1]] = value
        extents: dict[_Path, _Extents] = {}
        datasets = {}
        for group in groups:  # parents first: a child has to agree with their dimensions
            extents[group] = dict(
                extents.get(group[:-1], {}) if aligned or not self._netcdf else {}
            )
            datasets["/" + "/".join(group)] = _dataset(
                entries[group],
                self._shown(attrs[group]),
                extents[group],
                self._netcdf,
                children[group],
            )
        return datasets


def _unused(name: str, *others: Container[str]) -> str:
    while any(name in names for names in others):
        name += "_"
    return name
