"""Particles as points."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from .._openpmd import Species
from .arrays import Source, add_record, directions_of, new_array
from .frames import by_record
from .images import Piece


def records_of(species: Species) -> list[str]:
    """Those that the user chooses from."""
    return [name for name in by_record(species) if name != "position"]


def read_points(species: Species, is_chosen: Callable[[str], object], piece: Piece) -> Any:
    """An even share of the rows, with a vertex for each particle so that filters can pick them."""
    first, end = (species.size * n // piece.of for n in (piece.number, piece.number + 1))
    rows, count = slice(first, end), end - first
    records = by_record(species)
    position = records.pop("position", {})
    if species.size and not 1 <= len(position) <= 3:
        raise ValueError(f"its position has {len(position)} components, and a point needs 1 to 3")

    coordinates, view = new_array([count], 3, "f8")
    view[...] = 0
    directions = directions_of([name.partition("/")[2] for name in position])
    for direction, column in zip(directions, position.values()):
        column.read(rows, out=view[:, direction])
    points, vertices, result = vtkPoints(), vtkCellArray(), vtkPolyData()
    points.SetData(coordinates)
    result.SetPoints(points)
    vertices.SetData(1, numpy_to_vtkIdTypeArray(np.arange(count, dtype="i8"), deep=True))
    result.SetVerts(vertices)

    def source(column: Any) -> Source:
        return Source(column.dtype, lambda out: column.read(rows, out=out))

    for record in filter(is_chosen, records):
        sources = {name: source(column) for name, column in records[record].items()}
        add_record(result.GetPointData(), record, sources, [count])
    return result
