"""Arrays with a row for each iteration, which open only the iterations that a read touches.

Their shapes and axes are taken from a few samples. Each read checks that they hold for its
iterations too, so a value never stands at a wrong place.
"""

from __future__ import annotations

import bisect
import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._array import Array
from .._axes import Axis
from .._batch import Batch
from .._variable import Variable
from .iteration import Iteration
from .records import Mesh, blank, is_gap

_REMEDY = "open the series with iteration=slice(None), which looks at every iteration"


def _grid(axis: Axis) -> Axis:
    return axis._replace(size=0)


class Dimension:
    """An axis that meshes share."""

    def __init__(self, mesh: str, place: int, samples: Mapping[int, Axis]) -> None:
        """place is the axis' among those of the mesh; samples are by position in the series."""
        self._users = [(mesh, place)]
        self._samples = dict(samples)
        self.first = next(iter(samples.values()))
        self._sum_up()

    def _sum_up(self) -> None:
        self.size = max(axis.size for axis in self._samples.values())
        self.moves = any(_grid(axis) != _grid(self.first) for axis in self._samples.values())

    def adopt(self, mesh: str, place: int, samples: Mapping[int, Axis]) -> bool:
        """Takes in another mesh's axis if the two are the same wherever both are known."""
        shared = [at for at in samples if at in self._samples]
        if not shared or any(samples[at] != self._samples[at] for at in shared):
            return False
        self._users.append((mesh, place))
        self._samples.update(samples)
        self._sum_up()
        return True

    def axis_in(self, meshes: Mapping[str, Mesh], known: Mesh | None = None) -> Axis | None:
        """In the iteration that has these meshes. known is one that was looked up already."""
        if not self.moves:
            return self.first
        for name, place in self._users:
            mesh = known if known is not None and known.name == name else meshes.get(name)
            if mesh is not None:
                return mesh.axes[place]
        return None


class Listed:
    """The meshes that the samples have. A file that is first opened by a read may have more."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._seen: set[int] = set()

    def warn_of_others(self, iteration: Iteration) -> None:
        if not iteration.assumed or iteration.number in self._seen:
            return
        self._seen.add(iteration.number)
        if others := sorted(iteration.other_meshes(self._names)):
            self._names.update(others)
            message = f"{iteration.where} also has {', '.join(others)}; to list that too, {_REMEDY}"
            warnings.warn(message, stacklevel=2)


class _Rows(Array):
    def __init__(self, iterations: Sequence[Iteration], row: Sequence[int], token: object) -> None:
        self._iterations = iterations
        self._shape = (len(iterations), *row)
        self._token = token

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.float64)

    @property
    def chunks(self) -> tuple[tuple[int, ...], ...]:
        return (1,) * len(self) or (0,), *((size,) for size in self.shape[1:])

    def _range(self) -> tuple[Any, Any]:
        return None, None

    def _neighbourhood(self) -> list[int]:
        return [1, *(max(size, 1) for size in self.shape[1:])]

    def __dask_tokenize__(self) -> object:
        return self._token


class Times(_Rows):
    """In seconds: those of the iterations or, with its timeOffset, those of a mesh."""

    def __init__(self, iterations: Sequence[Iteration], token: object, mesh: str = "") -> None:
        super().__init__(iterations, (), token)
        self._mesh = mesh

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        for row, position in enumerate(ranges[0]):
            iteration = self._iterations[position]
            out[row] = iteration.time
            if self._mesh and (mesh := iteration.meshes.get(self._mesh)) is not None:
                out[row] += iteration.seconds(mesh.record.get("timeOffset", 0))


class Places(_Rows):
    """Where the cells are along an axis that moves."""

    def __init__(
        self, iterations: Sequence[Iteration], dimension: Dimension, token: object
    ) -> None:
        super().__init__(iterations, [dimension.size], token)
        self._dimension = dimension

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        for row, position in enumerate(ranges[0]):
            axis = self._dimension.axis_in(self._iterations[position].meshes)
            out[row] = np.nan if axis is None else axis.places(ranges[1])


class MeshHistory(_Rows):
    """A mesh's component. It is NaN where an iteration lacks it, or has fewer cells."""

    def __init__(
        self,
        iterations: Sequence[Iteration],
        name: str,
        samples: Sequence[Mesh | None],
        dimensions: Sequence[Dimension],
        listed: Listed,
        token: object,
    ) -> None:
        super().__init__(iterations, [dimension.size for dimension in dimensions], token)
        self._name = name
        self._dimensions = dimensions
        self._listed = listed
        self._checked: dict[int, Mesh | None] = {}  # which costs far more than to read a cell
        meshes = [mesh for mesh in samples if mesh is not None]
        self._dtype: np.dtype[Any] = np.result_type(*{mesh.dtype for mesh in meshes})
        whole = [mesh.stored for mesh in meshes if mesh.shape == self.shape[1:]]
        if len(whole) < len(samples) and blank(self._dtype) is None:
            self._dtype = np.dtype(np.float64)
        self._typical = next((stored for stored in whole if isinstance(stored, Variable)), None)
        self._units = meshes[0].units
        factors = {mesh.unit_si for mesh in meshes}
        self.unit_si = factors.pop() if len(factors) == 1 and not meshes[0].si else None
        """For values as they are stored, the factor that all iterations have."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def chunks(self) -> tuple[tuple[int, ...], ...]:
        rows, *whole = super().chunks
        return rows, *(whole if self._typical is None else self._typical.chunks)

    def _neighbourhood(self) -> list[int]:
        if self._typical is None:
            return super()._neighbourhood()
        return [1, *self._typical._neighbourhood()]

    def _misfit(self, mesh: Mesh | None, meshes: Mapping[str, Mesh]) -> str | None:
        """What sets an iteration apart from the samples."""
        if blank(self.dtype) is None and (mesh is None or mesh.shape != self.shape[1:]):
            return f"lacks cells, and {self.dtype} has no NaN"
        if mesh is None:
            return None
        if mesh.ndim != self.ndim - 1 or any(map(int.__gt__, mesh.shape, self.shape[1:])):
            return f"has the shape {mesh.shape}"
        if not np.can_cast(mesh.dtype, self.dtype):
            return f"has the type {mesh.dtype}"
        if mesh.units != self._units or self.unit_si not in (None, mesh.unit_si):
            return "has other units"
        for axis, dimension in zip(mesh.axes, self._dimensions):
            if _grid(axis) != _grid(dimension.axis_in(meshes, mesh) or axis):
                return f"has another grid along {axis.label}"
        return None

    def _mesh(self, position: int) -> Mesh | None:
        if position not in self._checked:
            iteration = self._iterations[position]
            self._listed.warn_of_others(iteration)
            meshes = iteration.meshes
            mesh = meshes.get(self._name)
            if misfit := self._misfit(mesh, meshes):
                raise ValueError(
                    f"{iteration.where}: unlike in the iterations that were looked at, "
                    f"{self._name!r} {misfit}: {_REMEDY}"
                )
            self._checked[position] = mesh
        return self._checked[position]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_checked": {}}

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        def dataset_of(mesh: Mesh | None) -> object:
            """None unless it is a whole array, which can go into a batch."""
            if mesh is None or mesh.shape != self.shape[1:]:
                return None
            return mesh.stored._pin.handle if isinstance(mesh.stored, Variable) else None

        row = 0
        for dataset, run in itertools.groupby(map(self._mesh, ranges[0]), dataset_of):
            meshes: list[Any] = list(run)
            rows = out[row : row + len(meshes)]
            if dataset is None or not _read_together(meshes, ranges[1:], rows):
                for mesh, cells in zip(meshes, rows):
                    _read_padded(mesh, ranges[1:], cells)
            row += len(meshes)


def _read_together(meshes: Sequence[Any], ranges: Sequence[range], out: NDArray[Any]) -> bool:
    """False if they have cells that were never written."""
    batch = Batch()
    try:
        batch.add_steps([mesh.stored for mesh in meshes], ranges, out)
        batch.run()
    except LookupError as error:
        if not is_gap(error):
            raise
        return False
    for mesh, cells in zip(meshes, out):
        mesh.to_si(cells)
    return True


def _read_padded(mesh: Mesh | None, ranges: Sequence[range], out: NDArray[Any]) -> None:
    shape = [0] * len(ranges) if mesh is None else mesh.shape
    held = [cells[: bisect.bisect_left(cells, size)] for cells, size in zip(ranges, shape)]
    if held != list(ranges):
        out[...] = np.nan
    if mesh is not None and all(held):
        mesh._read_anywhere(held, out[tuple(slice(len(cells)) for cells in held)])
