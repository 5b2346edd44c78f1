"""Meshes as image data, with a point for each stored value."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator

from .._axes import Axis
from .._openpmd import Mesh
from .arrays import Source, add_record, directions_of
from .cylinder import Plane
from .frames import Cells, grid_of


class Piece(NamedTuple):
    """Which part a process is asked for."""

    number: int
    of: int
    ghost_levels: int


class _Grid(NamedTuple):
    """Along x, y and z, before it is turned about z by the angle."""

    sizes: tuple[int, ...]
    origin: tuple[float, ...]
    spacing: tuple[float, ...]
    angle: float

    def extent(self, piece: Piece) -> list[int] | None:
        """The first and last point in each direction, or None if the piece has no cells.

        Neighbours share the points between them.
        """
        cutter = vtkExtentTranslator()
        cutter.SetWholeExtent([end for size in self.sizes for end in (0, size - 1)])
        cutter.SetPiece(piece.number)
        cutter.SetNumberOfPieces(piece.of)
        cutter.SetGhostLevel(piece.ghost_levels)
        if not all(self.sizes) or not cutter.PieceToExtent():
            return None
        extent = list(cutter.GetExtent())
        flattened = any(
            n > 1 and extent[2 * d] == extent[2 * d + 1] for d, n in enumerate(self.sizes)
        )
        return None if flattened else extent


class _Field:
    """A component, laid into VTK's space."""

    def __init__(self, cells: Cells, angle: float) -> None:
        axes = grid_of(cells)
        self._cells: Cells | Plane = cells
        if isinstance(cells, Mesh) and axes[0].dimension is None:
            self._cells = Plane(cells, angle)
            axes = self._cells.axes
        else:
            angle = 0
        self._directions = directions_of([axis.label for axis in axes])
        along = dict(zip(self._directions, axes))
        flat = Axis("", 1, 0.0, min(abs(axis.spacing) for axis in axes))
        _, sizes, origin, spacing, _ = zip(*(along.get(d, flat) for d in range(3)))
        self.grid = _Grid(sizes, origin, spacing, angle)

    def source(self, extent: list[int]) -> Source:
        return Source(self._cells.dtype, functools.partial(self._read, extent))

    def _read(self, extent: list[int], out: NDArray[Any]) -> None:
        """out is indexed by z, y and x."""
        box = tuple(slice(extent[2 * d], extent[2 * d + 1] + 1) for d in self._directions)
        ordered = np.moveaxis(out, [2 - d for d in self._directions], range(len(box)))
        self._cells.read(box, out=ordered.squeeze(tuple(range(len(box), 3))))


def _image(grid: _Grid, records: Mapping[str, Mapping[str, _Field]], piece: Piece) -> Any:
    own, extent = grid.extent(piece._replace(ghost_levels=0)), grid.extent(piece)
    if own is None or extent is None:
        return None
    cos, sin = math.cos(grid.angle), math.sin(grid.angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    image = vtkImageData()
    image.SetExtent(extent)
    image.SetOrigin(*turn @ grid.origin)
    image.SetSpacing(grid.spacing)
    image.SetDirectionMatrix(*turn.flat)
    for record, fields in records.items():
        sources = {name: field.source(extent) for name, field in fields.items()}
        add_record(image.GetPointData(), record, sources, image.GetDimensions()[::-1])
    if extent != own:
        image.GenerateGhostArray(own)
    return image


def read_images(
    meshes: Mapping[str, Mapping[str, Cells]], piece: Piece, angle: float
) -> list[tuple[str, Any]]:
    """A named image for each grid, or None where the piece has none of it.

    Components that are staggered against each other lie on different grids.
    """
    grids: dict[_Grid, dict[str, dict[str, _Field]]] = {}
    for record, components in meshes.items():
        for name, cells in components.items():
            field = _Field(cells, angle)
            grids.setdefault(field.grid, {}).setdefault(record, {})[name] = field

    def title(records: Mapping[str, Mapping[str, _Field]]) -> str:
        whole = {record for record in records if len(records[record]) == len(meshes[record])}
        return ", ".join(x for r in records for x in ([r] if r in whole else records[r]))

    return [(title(records), _image(grid, records, piece)) for grid, records in grids.items()]
