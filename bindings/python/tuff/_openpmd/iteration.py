"""The meshes and species of one iteration."""

from __future__ import annotations

import functools
from collections.abc import Container, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._pin import Pin
from .._variable import Variable
from .records import Column, Mesh
from .storage import Storage, View


class Iteration:
    """Nothing is read until it is asked for, and little is kept."""

    def __init__(self, storage: Storage, number: int, si: bool, assumed: bool) -> None:
        """assumed says that the number was taken from the dataset's name."""
        self.assumed = assumed
        self.storage = storage
        self.number = number
        self._si = si

    @property
    def where(self) -> str:
        return f"{self.storage.path}: iteration {self.number}"

    def _group(self, folder: str = "") -> _Group | None:
        """None if the dataset has no step yet."""
        storage = self.storage
        if not storage.steps:
            return None
        if self.number not in storage.steps or (self.assumed and len(storage.steps) > 1):
            raise ValueError(
                f"{storage.path} is named like iteration {self.number}, but holds "
                f"{', '.join(map(str, list(storage.steps)[:10]))}"
            )
        step = storage.steps[self.number]
        if storage.encoding == "variableBased" and step is not None:
            view, path = View(storage, step), "/data"
        else:
            view, path = storage.whole, f"/data/{self.number}"
        if folder:
            path += "/" + storage.folders[folder == "particles"]
        return _Group(view, path, step, self.where, self._si)

    @property
    def attrs(self) -> Mapping[str, Any]:
        group = self._group()
        return {} if group is None else group.view.attrs(group.path)

    def seconds(self, time: Any) -> float:
        return float(time) * float(self.attrs.get("timeUnitSI", 1))

    @property
    def time(self) -> float:
        """In seconds; NaN if it has none. A record's own time adds seconds(its timeOffset)."""
        return self.seconds(self.attrs.get("time", np.nan))

    @property
    def meshes(self) -> Mapping[str, Mesh]:
        """By names such as "E/y" and "rho"."""
        group = self._group("meshes")
        return {} if group is None else _Meshes(group)

    def other_meshes(self, known: Container[str]) -> list[str]:
        """The names of those that are not known, which costs far less than to list all."""
        group = self._group("meshes")
        names = [] if group is None else [name for name in group.names() if name not in known]
        return [name for name in names if name in self.meshes]

    @property
    def species(self) -> Mapping[str, Species]:
        group = self._group("particles")
        if group is None:
            return {}
        inner = {name: group.inner(name) for name in group.view.groups(group.path)}
        return {name: Species(own) for name, own in inner.items() if own.view.is_current(own.path)}


class _Group:
    """Holds records: the meshes of an iteration, or the columns of a species."""

    def __init__(self, view: View, path: str, step: int | None, where: str, si: bool) -> None:
        self.view = view
        self.path = path
        self._step = step
        self._where = where
        self._si = si
        self._attrs: dict[str, Mapping[str, Any]] = {}  # so that components share their record's

    def inner(self, name: str) -> _Group:
        where = f"{self._where}: species {name!r}"
        return _Group(self.view, f"{self.path}/{name}", self._step, where, self._si)

    def stored(self, name: str) -> Variable | NDArray[Any] | None:
        """A component's array, or its constant as a broadcast one. An empty one is constant."""
        path = f"{self.path}/{name}"
        attrs = self.view.attrs(path)
        # In a variable-based series, a constant that has become an array keeps its attributes.
        array = self.view.array(path, self._step)
        if array is not None or "value" not in attrs:
            return array
        if not all(map(self.view.is_current, {path, self._record(name)})):
            return None
        shape = np.ravel(attrs.get("shape", [])).tolist()
        return np.broadcast_to(np.ravel(attrs["value"])[0], shape)

    def _record(self, name: str) -> str:
        return f"{self.path}/{name.partition('/')[0]}"

    def names(self) -> list[str]:
        """Those of the components, some of which may be out of date."""
        names = []
        for record in self.view.groups(self.path):
            if record != "particlePatches":
                inner = self.view.groups(f"{self.path}/{record}")
                names += [f"{record}/{name}" for name in inner] or [record]
        return names

    def components(self) -> dict[str, Variable | NDArray[Any]]:
        return {name: stored for name in self.names() if (stored := self.stored(name)) is not None}

    def arguments(self, name: str, stored: Variable | NDArray[Any]) -> tuple[Any, ...]:
        """Those that make a Component."""
        paths = f"{self.path}/{name}", self._record(name)
        own, record = (self._attrs.setdefault(path, self.view.attrs(path)) for path in paths)
        return name, self._where, stored, own, record, self._si


class _Meshes(Mapping[str, Mesh]):
    """Finds one without listing the others."""

    def __init__(self, group: _Group) -> None:
        self._group = group

    def __iter__(self) -> Iterator[str]:
        return iter(self._group.components())

    def __len__(self) -> int:
        return len(self._group.components())

    def __getitem__(self, name: str) -> Mesh:
        stored = self._group.stored(name)
        if stored is None:
            raise KeyError(f"{self._group._where}: no mesh {name!r}")
        return Mesh(*self._group.arguments(name, stored))


class Species(Mapping[str, Column]):
    """A table. In SI, "position/x" includes "positionOffset/x", which is then no column."""

    def __init__(self, group: _Group) -> None:
        self._group = group
        self.attrs = group.view.attrs(group.path)

    @functools.cached_property
    def _columns(self) -> dict[str, Column]:
        group, stored = self._group, self._group.components()
        arrays = {array.shape for array in stored.values() if isinstance(array, Variable)}
        shapes = arrays or {constant.shape for constant in stored.values() if constant.shape}
        if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
            raise ValueError(f"{group._where} is no table: its records have the shapes {shapes}")
        shape = shapes.pop() if shapes else (0,)
        columns = {}
        for name, array in stored.items():
            if not isinstance(array, Variable):  # openPMD 2 lets it leave out its shape
                array = np.broadcast_to(array.flat[0] if array.size else array.dtype.type(), shape)
            columns[name] = Column(*group.arguments(name, array))
        for name, column in list(columns.items()) if group._si else ():
            record, slash, component = name.partition("/")
            if record == "position":
                column.offset = columns.pop(f"positionOffset{slash}{component}", None)
            whole = column.record.get("macroWeighted") and column.record.get("weightingPower")
            if whole and record != "weighting":
                column.weighting = columns.get("weighting")
        return columns

    @property
    def size(self) -> int:
        """The number of macroparticles."""
        return next((len(column) for column in self.values()), 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]


def species_in(pin: Pin, path: str, si: bool) -> Species:
    """The species that a group of a step holds."""
    storage = Storage(pin.handle.path, pin.handle.options)
    storage.handle = pin.handle
    where = f"{pin.handle.path}: step {pin.number}: {path!r}"
    return Species(_Group(View(storage, pin.step), f"/{path.strip('/')}", pin.step, where, si))
