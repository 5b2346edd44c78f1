"""The components of meshes and of particles' records, as arrays in SI units."""

from __future__ import annotations

import bisect
import contextlib
import functools
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._array import Array
from .._axes import Axis, mesh_axes
from .._indexing import as_slice
from .._variable import Variable

_BASE_UNITS = ("m", "kg", "s", "A", "K", "mol", "cd")
# By the powers of the first four.
_CUSTOMARY_UNITS: dict[tuple[float, ...], str] = {
    (1, 1, -3, -1): "V/m",
    (0, 1, -2, -1): "T",
    (2, 1, -3, -1): "V",
    (1, 1, -2, -1): "T m",
    (-2, 0, 0, 1): "A/m^2",
    (-3, 0, 1, 1): "C/m^3",
    (0, 0, 1, 1): "C",
    (1, 1, -1, 0): "kg m/s",
    (1, 0, -1, 0): "m/s",
    (2, 1, -2, 0): "J",
    (-1, 1, -2, 0): "J/m^3",
}


def units_of(dimension: Sequence[float]) -> str:
    """For openPMD's unitDimension, in a form that UDUNITS and Pint read."""
    if not any(dimension[4:]) and (name := _CUSTOMARY_UNITS.get(tuple(dimension[:4]))):
        return name
    powers = [(unit, float(power)) for unit, power in zip(_BASE_UNITS, dimension) if power]
    return " ".join(unit if power == 1 else f"{unit}^{power:g}" for unit, power in powers) or "1"


def is_gap(error: LookupError) -> bool:
    """Whether gaps=error has refused a read. All else that is missing has a subclass."""
    return type(error) is LookupError


def blank(dtype: np.dtype[Any]) -> Any:
    """What stands for a cell that was never written; None if the type has nothing."""
    return np.nan if dtype.kind in "fc" else None


class Component(Array):
    """`E/y` or `charge` in one iteration. It is stored as an array, or as one constant."""

    def __init__(
        self,
        name: str,
        where: str,
        stored: Variable | NDArray[Any],
        own: Mapping[str, Any],
        record: Mapping[str, Any],
        si: bool,
    ) -> None:
        """A constant is given as a broadcast array. own and record are attributes."""
        self.name = name
        self.where = where
        self.stored = stored
        self.attrs: Mapping[str, Any] = ChainMap(own, record)  # type: ignore[arg-type]
        self.record = record
        self.unit_si = float(own.get("unitSI", 1))
        self.si = si
        self._own = own
        self._factor = self.unit_si if si else 1.0

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stored.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.stored.dtype if self._factor == 1 else np.result_type(self.stored.dtype, "f8")

    @property
    def units(self) -> str | None:
        """Those of its values in SI."""
        dimension = self.record.get("unitDimension")
        return None if dimension is None else units_of(np.ravel(dimension).tolist())

    @property
    def is_constant(self) -> bool:
        return not isinstance(self.stored, Variable)

    def __getitem__(self, key: object) -> Any:
        """A slice of a constant takes no memory, and is read-only."""
        if not self.is_constant or not self.size:
            return self.read(key)
        return np.broadcast_to(self.read((0,) * self.ndim), self.shape)[key]  # type: ignore[call-overload]

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        if not isinstance(self.stored, Variable):
            out[...] = self.stored[tuple(map(as_slice, ranges))]
        else:
            try:
                self.stored._read_into(ranges, out)
            except LookupError as error:
                if not is_gap(error) or not self.si:
                    raise
                _read_around_gaps(self.stored, ranges, out)
        self.to_si(out)

    def to_si(self, cells: NDArray[Any]) -> None:
        if self._factor != 1:
            cells *= self._factor

    def _range(self) -> tuple[Any, Any]:
        return (self[...].min(), self[...].max()) if self.size else (None, None)

    def _neighbourhood(self) -> list[int]:
        if isinstance(self.stored, Variable):
            return self.stored._neighbourhood()
        return [1] * self.ndim


def _read_around_gaps(variable: Variable, ranges: Sequence[range], out: NDArray[Any]) -> None:
    """A refined level covers only parts of its mesh. The rest must not pass for a field of 0."""
    out[...] = blank(out.dtype) or variable.fill
    for block in variable.blocks:
        inside = tuple(
            slice(bisect.bisect_left(cells, edges.start), bisect.bisect_left(cells, edges.stop))
            for cells, edges in zip(ranges, block.slices)
        )
        if out[inside].size:
            variable._read_anywhere([r[part] for r, part in zip(ranges, inside)], out[inside])


class Mesh(Component):
    """A component of a mesh."""

    @property
    def geometry(self) -> str:
        return str(self.record.get("geometry", "cartesian"))

    def load_attributes(self) -> None:
        """Saves opening its file again for the axes and units."""
        with contextlib.suppress(ValueError):
            _ = self.units, self.record.get("timeOffset"), self.axes

    @functools.cached_property
    def axes(self) -> tuple[Axis, ...]:
        """One for each dimension, in the array's order."""
        try:
            return mesh_axes(self.record, self._own, self.shape)
        except ValueError as error:
            raise ValueError(f"{self.where}: {self.name!r}: {error}") from None


class Column(Component):
    """A component of a species. In SI it is that of one real particle, in double precision."""

    offset: Column | None = None
    """What is added to a position."""
    weighting: Column | None = None
    """Set if the stored values are those of a whole macroparticle."""

    @property
    def _parts(self) -> list[Column]:
        return [part for part in (self.offset, self.weighting) if part is not None]

    @property
    def dtype(self) -> np.dtype[Any]:
        # The square of a momentum in SI is below the range of float32.
        widened = self._parts or (self.si and self.stored.dtype.kind in "fc")
        return np.result_type(self.stored.dtype, "f8") if widened else super().dtype

    @property
    def is_constant(self) -> bool:
        return super().is_constant and all(part.is_constant for part in self._parts)

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        super()._read_into(ranges, out)
        rows = as_slice(ranges[0])
        if self.weighting is not None:
            out /= self.weighting[rows] ** float(self.record["weightingPower"])
        if self.offset is not None:
            out += self.offset[rows]
