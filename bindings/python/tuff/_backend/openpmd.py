"""The view of openpmd=True: meshes over iterations, and species as tables."""

from __future__ import annotations

import contextlib
import operator
import re
import warnings
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from xarray.core import indexing

from .._axes import Axis
from .._openpmd import Component, Iteration, Iterations, Mesh
from .._openpmd.over_iterations import Dimension, Listed, MeshHistory, Places, Times
from .._openpmd.records import units_of
from .._openpmd.storage import Storage
from .._variable import Variable
from .lazy import Cells, PreferredChunks

# Opening looks at this many iterations. A read checks each that it touches against them.
_MOST_SAMPLES = 8
# Coordinates and values take the place of these.
_SPENT = {
    *("axisLabels", "dataOrder", "gridGlobalOffset", "gridSpacing", "gridUnitSI"),
    *("gridUnitDimension", "position", "shape", "value", "timeOffset", "unitSI"),
}


def _lazy(array: Any, dims: Sequence[str], attrs: Any, chunked_like: Any = None) -> xr.Variable:
    like = array if chunked_like is None else chunked_like
    encoding = {"preferred_chunks": PreferredChunks(like, dims)} if hasattr(like, "chunks") else {}
    return xr.Variable(dims, indexing.LazilyIndexedArray(Cells(array)), attrs, encoding)


def _unused(name: str, taken: Container[str]) -> str:
    return next(n for k in range(1 << 30) if (n := f"{name}_{k}" if k else name) not in taken)


def _attributes(component: Component) -> dict[str, Any]:
    attrs = {name: component.attrs[name] for name in component.attrs if name not in _SPENT}
    if not component.si:
        attrs["unitSI"] = component.unit_si
    elif component.units:
        attrs["units"] = component.units
    return attrs


def _meshes_of(iteration: Iteration) -> dict[str, Mesh]:
    meshes = dict(iteration.meshes)
    for mesh in meshes.values():
        mesh.load_attributes()
    return meshes


def _survey(iterations: Sequence[Iteration], whole: bool) -> dict[int, dict[str, Mesh]]:
    """The meshes of some iterations, by position: the first, the last and others between, and in
    the datasets that had to be opened anyway, any that have further meshes."""
    count = len(iterations)
    spread = np.linspace(0, count - 1, count if whole else min(count, _MOST_SAMPLES))
    samples = {}
    for position in spread.round().astype(int).tolist():
        # A file in the middle that is damaged fails only the reads that need it.
        needed = whole or position in (0, count - 1)
        with contextlib.suppress(*() if needed else (OSError,)):
            samples[position] = _meshes_of(iterations[position])
    others: dict[Storage, dict[int, int]] = {}
    for position, iteration in enumerate(iterations):
        if position not in samples and not iteration.assumed:
            others.setdefault(iteration.storage, {})[iteration.number] = position
    for storage, positions in others.items():
        with contextlib.suppress(OSError):
            known = {name for meshes in samples.values() for name in meshes}
            for number in storage.homes_of_meshes(known) & positions.keys():
                samples[positions[number]] = _meshes_of(iterations[positions[number]])
    return dict(sorted(samples.items()))


class _Meshes:
    """Lays meshes out along shared dimensions."""

    def __init__(self, iterations: Sequence[Iteration], whole: bool, tree: bool) -> None:
        self._iterations = iterations
        self._samples = _survey(iterations, whole)
        self._names = sorted({name for meshes in self._samples.values() for name in meshes})
        self._tree = tree
        self._dimensions: dict[str, Dimension] = {}
        self._coords: dict[str, Any] = {}

    def _dimension(self, mesh: str, place: int, axes: Mapping[int, Axis], own: list[str]) -> str:
        """The name of one that has this axis in each sample, or else of a new one."""
        for name, dimension in self._dimensions.items():
            if name not in own and dimension.adopt(mesh, place, axes):
                return name
        label = next(iter(axes.values())).label
        label += "".join(re.findall(r"_lvl\d+", mesh)) if label in self._labels() else ""
        # xarray takes what has a dimension's name for its coordinate, even further down a tree,
        # and would then drop E/x or a species' position/x.
        label += "_axis" * (self._tree or label in self._names)
        name = _unused(label, {*self._names, *self._dimensions, "iteration", "time"})
        self._dimensions[name] = Dimension(mesh, place, axes)
        return name

    def _labels(self) -> set[str]:
        return {dimension.first.label for dimension in self._dimensions.values()}

    def _add_coordinate(self, name: str, dimension: Dimension) -> None:
        axis = dimension.first._replace(size=dimension.size)
        if axis.dimension is None:  # after mode 0, each has its cosine and its sine
            modes = np.arange(axis.size)
            parts = np.where((modes > 0) & (modes % 2 == 0), "imag", "real")
            self._coords[name] = modes
            self._coords[f"{name}_number"] = name, (modes + 1) // 2
            self._coords[f"{name}_part"] = name, parts
            return
        attrs = {"units": units_of(axis.dimension), "long_name": axis.label}
        if dimension.moves:
            places = Places(self._iterations, dimension, self._token)
            self._coords[name] = _lazy(places, ["iteration", name], attrs)
        else:
            self._coords[name] = name, axis.places(), attrs

    @property
    def _token(self) -> object:
        """Differs for a series that was written anew."""
        meshes = [mesh for sample in self._samples.values() for mesh in sample.values()]
        pins = {mesh.stored._pin.identity for mesh in meshes if isinstance(mesh.stored, Variable)}
        return [iteration.number for iteration in self._iterations], sorted(pins)

    def dataset(self, dropped: Container[str]) -> xr.Dataset:
        layouts = {}
        for name in sorted(self._names, key=lambda name: "_lvl" in name):
            meshes = {at: found[name] for at, found in self._samples.items() if name in found}
            if name in dropped or name.partition("/")[0] in dropped:
                continue
            try:
                if len({(tuple(a.label for a in m.axes), m.units) for m in meshes.values()}) > 1:
                    raise ValueError(f"{name!r} changes its axes or units; give an iteration")
            except ValueError as error:
                warnings.warn(f"a mesh is left out: {error}", stacklevel=2)
                continue
            dims: list[str] = []
            for place, axes in enumerate(zip(*(mesh.axes for mesh in meshes.values()))):
                dims.append(self._dimension(name, place, dict(zip(meshes, axes)), dims))
            layouts[name] = meshes, dims
        for name, dimension in self._dimensions.items():
            self._add_coordinate(name, dimension)
        variables, token, listed = {}, self._token, Listed(self._names)
        for name, (meshes, dims) in sorted(layouts.items()):
            samples = [found.get(name) for found in self._samples.values()]
            dimensions = [self._dimensions[dim] for dim in dims]
            history = MeshHistory(self._iterations, name, samples, dimensions, listed, token)
            attrs = _attributes(meshes[max(meshes)])
            if history.unit_si is None:
                attrs.pop("unitSI", None)
            variables[name] = _lazy(history, ["iteration", *dims], attrs)
            if any(mesh.record.get("timeOffset") for mesh in meshes.values()):
                times = _lazy(Times(self._iterations, token, name), ["iteration"], {"units": "s"})
                self._coords.setdefault(f"time_{name.partition('/')[0]}", times)
        time = _lazy(Times(self._iterations, token), ["iteration"], {"units": "s"})
        numbers = np.array([iteration.number for iteration in self._iterations], np.int64)
        return xr.Dataset(variables, {"iteration": numbers, "time": time, **self._coords})


def _table(iteration: Iteration, name: str, dropped: Container[str]) -> xr.Dataset:
    species = iteration.species[name]
    arrays = [column.stored for column in species.values() if isinstance(column.stored, Variable)]
    variables = {}
    for key, column in species.items():
        if key not in dropped and key.partition("/")[0] not in dropped:
            attrs = _attributes(column)
            if column.weighting is not None:
                attrs["macroWeighted"] = np.uint32(0)
            if offset := column.record.get("timeOffset"):
                attrs["timeOffset"] = iteration.seconds(offset) if column.si else offset
            variables[key] = _lazy(column, ["particle"], attrs, arrays[0] if arrays else None)
    coords = {"iteration": iteration.number, "time": ((), iteration.time, {"units": "s"})}
    coords = {key: value for key, value in coords.items() if key not in variables}
    return xr.Dataset(variables, coords, dict(species.attrs))


def _split(dataset: xr.Dataset, root: str) -> dict[str, xr.Dataset]:
    """With a group for each vector record, since no name in a tree may have a slash."""
    members: dict[str, dict[str, str]] = {"": {}}
    for name in map(str, dataset.data_vars):
        record, _, component = name.rpartition("/")
        members.setdefault(record, {})[name] = component
    return {
        f"{root}/{record}".rstrip("/") or "/": (
            dataset[list(names)].rename_vars(names).drop_attrs(deep=False)
            if record
            else dataset.drop_vars([name for name in dataset.data_vars if name not in names])
        )
        for record, names in members.items()
    }


def _chosen(series: Iterations, iteration: Any, step: int | None) -> tuple[list[Iteration], bool]:
    """The iterations, and whether that is one without a dimension."""
    if step is not None:
        if iteration is not None:
            raise ValueError("give step or iteration, not both")
        if not -len(series) <= operator.index(step) < len(series):
            raise IndexError(f"no step {step}: the series has {len(series)} iterations")
        return [series[step]], True
    if iteration is None:
        return series[:], False
    if isinstance(iteration, slice):  # of numbers, with both ends, as in xarray's sel
        ends = iteration.start or 0, np.inf if iteration.stop is None else iteration.stop
        low, high = (
            series[max(int(n), -len(series))].number if n < 0 and series else n for n in ends
        )
        return [each for each in series if low <= each.number <= high][:: iteration.step], False
    if np.ndim(iteration):
        return [series.numbered(operator.index(n)) for n in np.asarray(iteration)], False
    return [series.numbered(operator.index(np.asarray(iteration)[()]))], True


def datasets(
    series: Iterations,
    group: str | None,
    iteration: Any,
    step: int | None,
    drop_variables: str | Iterable[str] | None,
    tree: bool,
) -> dict[str, xr.Dataset]:
    dropped = {drop_variables} if isinstance(drop_variables, str) else set(drop_variables or ())
    iterations, single = _chosen(series, iteration, step)
    last = iterations[-1] if iterations else None
    species = list(last.species) if last else []
    meshes, particles = last.storage.folders if last else ("", "")
    group = (group or "").strip("/")
    if group not in ("", meshes):
        name = group.removeprefix(f"{particles}/").removeprefix("particles/")
        if last is None or name not in species:
            there = ", ".join(species) or "none"
            raise KeyError(
                f"{last.where if last else 'empty'}: no species {name!r}; it has {there}"
            )
        if len(iterations) > 1:
            raise ValueError(f"the species {name!r} is a table in one iteration: give iteration=N")
        table = _table(last, name, dropped)
        return _split(table, "") if tree else {"/": table}
    dataset = _Meshes(iterations, iteration is not None, tree).dataset(dropped)
    dataset = dataset.isel(iteration=0) if single else dataset
    dataset.attrs = {**(last.storage.whole.attrs("") if last else {}), "species": species}
    if not tree:
        return {"/": dataset}
    found = _split(dataset, "")
    for name in species if last and len(iterations) == 1 and not group else ():
        table = _table(iterations[0], name, dropped)
        table = table if single else table.reset_coords(drop=True)
        found |= _split(table, f"/particles/{name}")
    return found
