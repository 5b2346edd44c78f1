"""VTK's arrays. tuff reads into their own memory, which may outlive Python's objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from vtkmodules.util.numpy_support import create_vtk_array, get_vtk_array_type, vtk_to_numpy

XYZ = ("x", "y", "z")


class Source(NamedTuple):
    """This process's part of a component."""

    dtype: np.dtype[Any]
    read_into: Callable[[NDArray[Any]], object]


def directions_of(labels: Sequence[str]) -> list[int]:
    """Where each label lies in VTK's space: "x", "y" and "z" as they say, and any others along the
    directions that remain, the last label first."""
    named = {labels.index(x): XYZ.index(x) for x in XYZ if x in labels}
    free = [direction for direction in range(3) if direction not in named.values()]
    others = dict(zip((at for at in reversed(range(len(labels))) if at not in named), free))
    return [{**named, **others}[at] for at in range(len(labels))]


def new_array(shape: Sequence[int], width: int, dtype: DTypeLike) -> tuple[Any, NDArray[Any]]:
    """A VTK array, and a view of it whose last dimension is its width."""
    array = create_vtk_array(get_vtk_array_type(dtype))
    array.SetNumberOfComponents(width)
    array.SetNumberOfTuples(math.prod(shape))
    if array.GetNumberOfTuples() != math.prod(shape):
        raise MemoryError(f"no memory for {math.prod(shape) * width} values")
    return array, vtk_to_numpy(array).reshape(*shape, width)


def _real_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The nearest that VTK has."""
    if dtype.kind in "fc":
        return np.dtype("f4" if np.finfo(dtype).bits <= 32 else "f8")
    return np.dtype("u1") if dtype.kind == "b" else dtype


def add_record(data: Any, name: str, sources: Mapping[str, Source], shape: Sequence[int]) -> None:
    """As one vector if it has real x, y and z, and otherwise as an array for each component."""
    vector = [f"{name}/{x}" for x in XYZ]
    if set(sources) == set(vector) and all(x.dtype.kind != "c" for x in sources.values()):
        arrays = {name: [sources[component] for component in vector]}
    else:
        arrays = {component: [source] for component, source in sources.items()}
    for title, parts in arrays.items():
        dtype = np.result_type(*(part.dtype for part in parts))
        array, view = new_array(shape, 2 if dtype.kind == "c" else len(parts), _real_type(dtype))
        array.SetName(title)
        if dtype.kind == "c":
            array.SetComponentName(0, "real")
            array.SetComponentName(1, "imaginary")
            view = view.view(f"c{2 * view.itemsize}")
        for column, part in enumerate(parts):
            part.read_into(view[..., column])
        data.AddArray(array)
