"""Where a dataset keeps the arrays and attributes of its iterations.

A file- or group-based series has them under /data/N, in any step. A variable-based one has an
iteration in each step, under /data. The schema of 2021 stores attributes as variables, and arrays
as NAME/__data__.
"""

from __future__ import annotations

import bisect
import contextlib
import functools
import itertools
import re
import weakref
from collections.abc import Callable, Container, Iterator, Mapping
from ctypes import c_void_p
from typing import Any, BinaryIO

import numpy as np

from .._archive_file import name_of
from .._attributes import Attributes
from .._handle import Handle
from .._library import LATEST, decode, encode, lib
from .._names import look_up
from .._pin import Pin
from .._series import SeriesCache
from .._variable import Variable

_SCHEMA = "__openPMD_internal/openPMD2_adios2_schema"
_DATA = "/__data__"
# In a variable-based series attributes outlive their groups, so this says when each was last seen.
_LAST_STEP_OF = "__openPMD_groups"


class NotOpenPMD(ValueError):
    """The dataset lacks the attribute that marks a series."""


class _SortedNames:
    """A list that stays in C, since a group-based series has hundreds of names an iteration."""

    def __init__(self, pin: Pin, function: Callable[..., int], *arguments: object) -> None:
        self._strings = c_void_p()
        pin.call(function, *arguments, pin.step, self._strings)
        weakref.finalize(self, lib.tuff_strings_free, self._strings)
        self._count: int = lib.tuff_strings_count(self._strings)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> bytes:
        name: bytes = lib.tuff_strings_get(self._strings, index)
        return name

    def text(self) -> str:
        """All of them, each between two NULs, for one search that is faster than many."""
        names = map(lib.tuff_strings_get, itertools.repeat(self._strings), range(self._count))
        return decode(b"\0".join([b"", *names, b""]))

    def has(self, path: str) -> bool:
        places = [(name, bisect.bisect_left(self, name)) for name in map(encode, (path, path[1:]))]
        return any(index < self._count and self[index] == name for name, index in places)

    def children(self, group: str) -> Iterator[tuple[str, bool]]:
        """The names directly in a group, and for each whether it has more below it."""
        for prefix in (encode(f"{group}/"), encode(f"{group}/")[1:]):
            index = bisect.bisect_left(self, prefix)
            while index < self._count and (name := self[index]).startswith(prefix):
                child, slash, _ = name[len(prefix) :].partition(b"/")
                yield decode(child), bool(slash)
                index += 1
                if slash:  # "0" is the character after "/"
                    index = bisect.bisect_left(self, prefix + child + b"0", index)


class Storage:
    """A member of a series, which is opened when it is first used."""

    def __init__(self, path: str | BinaryIO, options: bytes) -> None:
        self.path = name_of(path)
        self._source = path
        self._options = options

    @functools.cached_property
    def handle(self) -> Handle:
        handle = Handle(self._source, self._options)
        handle.offset = 0
        return handle

    def release(self) -> None:
        if "handle" in vars(self):
            self.handle.release()

    @functools.cached_property
    def whole(self) -> View:
        return View(self, LATEST)

    @functools.cached_property
    def holders(self) -> SeriesCache:
        return SeriesCache(self.handle)

    @functools.cached_property
    def schema_2021(self) -> bool:
        return bool(Attributes(self.whole.pin, None).get(_SCHEMA) == 20210209)

    @functools.cached_property
    def encoding(self) -> str:
        return str(self.whole.attrs("").get("iterationEncoding"))

    @functools.cached_property
    def folders(self) -> tuple[str, str]:
        """Those of an iteration's meshes and particles."""
        root = self.whole.attrs("")
        meshes, particles = (root.get(f"{name}Path", name) for name in ("meshes", "particles"))
        return str(meshes).strip("/"), str(particles).strip("/")

    @functools.cached_property
    def steps(self) -> dict[int, int | None]:
        """For each iteration the step that has its arrays, or None if they must be looked for."""
        numbers = self.handle.numbers()
        if not numbers:
            return {}
        if "openPMD" not in self.whole.attrs(""):
            if not self.whole.variables and not self.whole.attributes:  # its writer has only begun
                return {}
            raise NotOpenPMD(f"{self.path} is no openPMD series: it has no attribute /openPMD")
        if self.encoding != "variableBased":
            described = self.whole.variables if self.schema_2021 else self.whole.attributes
            names = {name for name, is_group in described.children("/data") if is_group}
            if len(numbers) < self.handle.info().step_count:  # attributes outlast a deleted step
                kept = (View(self, step).variables for step in numbers)
                names = {name for arrays in kept for name, _ in arrays.children("/data")}
            found = sorted(int(name) for name in names if name.isascii() and name.isdigit())
            if len(found) == len(numbers):
                return dict(zip(found, numbers))
            return dict.fromkeys(found, numbers[0] if len(numbers) == 1 else None)
        steps: dict[int, int | None] = {}
        for step in numbers:
            view = View(self, step)
            snapshot = int(np.ravel(view.attrs("/data").get("snapshot", step))[0])
            if snapshot not in steps or view.variables:  # a restart's counts, unless empty
                steps[snapshot] = step
        return steps

    def homes_of_meshes(self, known: Container[str]) -> set[int]:
        """For each other mesh that is stored as an array, an iteration that has it."""
        folder, ending = re.escape(self.folders[0]), _DATA * self.schema_2021
        form = f"\0(/?data/(?:([0-9]+)/)?{folder}/([^\0]+){ending})(?=\0)"
        found = re.findall(form, self.whole.variables.text())
        others = {mesh: (name, number) for name, number, mesh in found if mesh not in known}
        homes = {int(number) for _, number in others.values() if number}
        numbers = {step: number for number, step in self.steps.items()}
        for name in (name for name, number in others.values() if not number):
            with contextlib.suppress(KeyError):  # it was only in steps that are deleted
                holders = self.holders.find(name, self.handle.numbers()).variables
                homes.update([numbers[v._pin.step] for v in holders if v._pin.step in numbers][-1:])
        return homes


class View:
    """One step of a dataset, or with LATEST all of them. Paths start with a slash."""

    def __init__(self, storage: Storage, step: int) -> None:
        self._storage = storage
        self.pin = Pin(storage.handle, step)

    def __getstate__(self) -> dict[str, Any]:
        return {"_storage": self._storage, "pin": self.pin}

    @functools.cached_property
    def variables(self) -> _SortedNames:
        return _SortedNames(self.pin, lib.tuff_list_variables)

    @functools.cached_property
    def attributes(self) -> _SortedNames:
        return _SortedNames(self.pin, lib.tuff_list_attributes, None)

    def groups(self, path: str) -> list[str]:
        """The groups and arrays directly in a group, some of which may be out of date."""
        arrays = not self._storage.schema_2021
        found = {name for name, more in self.variables.children(path) if more or arrays}
        return sorted(found | {name for name, more in self.attributes.children(path) if more})

    def is_current(self, path: str) -> bool:
        """Whether a group belongs to this step, as far as the writer has said."""
        if self.pin.step == LATEST:
            return True
        last = Attributes(self.pin, None).get(_LAST_STEP_OF + path)
        return last is None or bool(last == self.pin.step)

    def _variable(self, name: str, likely: int | None = None) -> Variable:
        if self.pin.step != LATEST:
            return look_up(name, functools.partial(Variable, self.pin))
        handle = self.pin.current()
        if likely is not None:
            with contextlib.suppress(KeyError):
                return look_up(name, functools.partial(Variable, Pin(handle, likely)))
        if not self.variables.has(name):  # which saves asking every step
            raise KeyError(name)
        find = functools.partial(self._storage.holders.find, numbers=handle.numbers())
        return look_up(name, find).variables[-1]

    def array(self, path: str, likely: int | None) -> Variable | None:
        """likely is the step to try first."""
        try:
            return self._variable(path + _DATA * self._storage.schema_2021, likely)
        except KeyError:
            return None

    def attrs(self, path: str) -> Mapping[str, Any]:
        return _Attributes(self, path)


class _Attributes(Mapping[str, Any]):
    """Those of one group or array, with text as str however it is stored."""

    def __init__(self, view: View, path: str) -> None:
        self._view = view
        self._path = path
        self._known: dict[str, Any] = {}

    def __iter__(self) -> Iterator[str]:
        view = self._view
        names = view.variables if view._storage.schema_2021 else view.attributes
        return (name for name, more in names.children(self._path) if not more and name != _DATA[1:])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self._read(name)
        return self._known[name]

    def _read(self, name: str) -> Any:
        view, full = self._view, f"{self._path}/{name}"
        if view._storage.schema_2021:
            value = view._variable(full)[()]
        else:
            value = look_up(full, Attributes(view.pin, None)._read_flat)
        if isinstance(value, np.bytes_):
            return decode(value)
        if isinstance(value, np.ndarray) and value.itemsize == 1:
            if value.ndim == 2:
                return [decode(row.tobytes().rstrip(b"\0")) for row in value]
            if value.dtype.kind == "S":  # a letter for each axis
                return [decode(letter) for letter in value]
        return value
