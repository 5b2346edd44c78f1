"""What attributes say about a variable's dimensions."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._attributes import Attributes
from ._variable import Variable

NAME_ATTRIBUTES = (
    "dims",
    "_ARRAY_DIMENSIONS",  # Zarr's
    "__xarray_dimensions__",  # BOUT++'s
    "DIMENSION_LABELS",  # HDF5's labels,
    "DIMENSION_PATHS",  # and its scales as `tuff convert` keeps them
)
METRES = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Axis(NamedTuple):
    """A dimension of an openPMD mesh. Cell i is at origin + i * spacing, in SI units."""

    label: str
    size: int
    origin: float
    """With the component's staggering."""
    spacing: float
    dimension: tuple[float, ...] | None = METRES
    """As openPMD's unitDimension; None for the modes of thetaMode, which are only counted."""

    def places(self, cells: range | None = None) -> NDArray[np.float64]:
        cells = range(self.size) if cells is None else cells
        indices = np.arange(cells.start, cells.stop, cells.step, dtype=np.float64)
        return self.origin + self.spacing * indices


def _listed(attributes: Mapping[str, Any], name: str) -> list[Any]:
    """BP4 cannot tell a list of one from a single value."""
    values: list[Any] = np.atleast_1d(attributes.get(name, [])).tolist()
    return values


def _order(record: Mapping[str, Any]) -> slice:
    """What puts a mesh's lists in C order."""
    return slice(None, None, -1 if str(record.get("dataOrder")) == "F" else 1)


def _has(values: list[Any], kinds: Any, count: int) -> bool:
    return len(values) == count and all(isinstance(v, kinds) for v in values)


def record_attributes(variable: Variable) -> Mapping[str, Any]:
    """openPMD keeps them on a scalar record, or on the group of a vector's components."""
    owners = filter(None, (variable.name, variable.name.rpartition("/")[0]))
    return ChainMap(*(Attributes(variable._pin, owner) for owner in owners))  # type: ignore[arg-type]


def dimension_names(variable: Variable, keys: Sequence[str] = NAME_ATTRIBUTES) -> list[str | None]:
    """None for each dimension that has no name."""
    attributes = variable.attrs
    for key in keys:
        value = attributes.get(key)
        names = value.replace(",", " ").split() if isinstance(value, str) else value
        if isinstance(names, list) and len(names) == variable.ndim:
            return [name.partition(",/")[0].rpartition("/")[2] or None for name in names]
    if variable.ndim == 1 and str(attributes.get("CLASS")) == "DIMENSION_SCALE":
        return [variable.name.rpartition("/")[2]]
    mesh = record_attributes(variable)
    labels = _listed(mesh, "axisLabels")[_order(mesh)]
    return labels if _has(labels, str, variable.ndim) else [None] * variable.ndim


def mesh_axes(
    record: Mapping[str, Any], component: Mapping[str, Any], shape: Sequence[int]
) -> tuple[Axis, ...]:
    """From the attributes of a mesh and of its component; a ValueError if they do not fit shape."""
    modes = int(str(record.get("geometry")) == "thetaMode" and len(shape) == 3)
    count, order = len(shape) - modes, _order(record)

    def per_axis(owner: Mapping[str, Any], name: str, kinds: Any, default: Any = None) -> list[Any]:
        values = _listed(owner, name)[order] or [default] * count
        values *= count if name == "gridUnitSI" and len(values) == 1 else 1
        values = values[modes:] if len(values) == len(shape) else values
        if not _has(values, kinds, count):
            raise ValueError(f"its {name} is {owner.get(name)}, but it has {count} axes")
        return values

    numbers = (int, float, np.floating)
    powers = _listed(record, "gridUnitDimension")
    dimensions = [tuple(powers[at : at + 7]) for at in range(0, len(powers), 7)][order]
    columns = zip(
        per_axis(record, "axisLabels", str),
        shape[modes:],
        per_axis(record, "gridGlobalOffset", numbers),
        per_axis(record, "gridSpacing", numbers),
        per_axis(record, "gridUnitSI", numbers, 1.0),
        per_axis(component, "position", numbers, 0.0),
        dimensions if len(dimensions) == count else [METRES] * count,
    )
    axes = [
        Axis(label, size, float((start + at * step) * unit), float(step * unit), dimension)
        for label, size, start, step, unit, at, dimension in columns
    ]
    return (Axis("mode", shape[0], 0.0, 1.0, None), *axes) if modes else tuple(axes)


def axes_of(variable: Variable) -> tuple[Axis, ...] | None:
    """None unless it is an openPMD mesh."""
    attributes = record_attributes(variable)
    try:
        return mesh_axes(attributes, attributes, variable.shape)
    except ValueError:
        return None
