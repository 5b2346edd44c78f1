"""What there is to see at each time: an openPMD iteration, or a step of plain arrays."""

from __future__ import annotations

import codecs
import contextlib
import os
from collections.abc import Mapping, Sequence
from typing import TypeVar, Union

import numpy as np

from .. import open as open_dataset
from .._array import Array
from .._axes import Axis, axes_of, dimension_names
from .._elements import Kind
from .._openpmd import Iteration, Iterations, Mesh, NotOpenPMD
from .._step import Step
from .._variable import Variable

Frame = Union[Iteration, Step]
Cells = Union[Mesh, Variable]
_Array = TypeVar("_Array", bound=Array)


def _named_in(path: str) -> str:
    """openPMD's writers leave a file such as paraview.pmd, with the pattern of their series."""
    if not (path.endswith(".pmd") and os.path.isfile(path)):
        return path
    with open(path, "rb") as file:
        pattern = os.fsdecode(file.readline(4096).removeprefix(codecs.BOM_UTF8).strip())
    if not pattern:
        raise ValueError(f"{path} names no series: its first line is empty")
    return os.path.join(os.path.dirname(path), pattern)


def open_frames(paths: Sequence[str]) -> tuple[Sequence[Frame], list[float]]:
    """With their times: in seconds if those rise, and otherwise their numbers."""
    named = [_named_in(path) for path in paths]
    try:
        iterations = Iterations(named)
    except NotOpenPMD:
        steps = open_dataset(named if len(named) > 1 else named[0]).steps
        return steps, [float(step.number) for step in steps]
    seconds = [iteration.time for iteration in iterations]
    rising = np.all(np.isfinite(seconds)) and np.all(np.diff(seconds) > 0)
    return iterations, seconds if rising else list(map(float, iterations.numbers))


def by_record(components: Mapping[str, _Array]) -> dict[str, dict[str, _Array]]:
    """Puts "E/x" and "E/y" under "E", and leaves out text."""
    records: dict[str, dict[str, _Array]] = {}
    for name, cells in components.items():
        if cells.dtype.kind in "biufc":
            records.setdefault(name.partition("/")[0], {})[name] = cells
    return records


def meshes_of(frame: Frame) -> dict[str, dict[str, Cells]]:
    """Those that an image can hold, by the names that the user chooses from."""
    if isinstance(frame, Iteration):
        return by_record({name: mesh for name, mesh in frame.meshes.items() if 1 <= mesh.ndim <= 3})
    arrays: dict[str, dict[str, Cells]] = {}
    for name in frame:
        with contextlib.suppress(NotImplementedError):  # such as ADIOS2's structs
            array = frame[name]
            placed = array.kind in (Kind.GLOBAL_ARRAY, Kind.JOINED_ARRAY)
            if placed and array.ndim in (2, 3) and array.dtype.kind in "biufc":
                arrays[name] = {name: array}
    return arrays


def grid_of(cells: Cells) -> tuple[Axis, ...]:
    """A plain array's cells are at their indices."""
    if isinstance(cells, Mesh):
        return cells.axes
    labels = dimension_names(cells)
    return axes_of(cells) or tuple(Axis(x or "", n, 0.0, 1.0) for x, n in zip(labels, cells.shape))
