"""A variable over all its steps."""

from __future__ import annotations

import bisect
import contextlib
import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._attributes import Attributes
from ._batch import Batch
from ._chunks import dask_array
from ._elements import Kind, type_name
from ._errors import CorruptError
from ._handle import Handle
from ._indexing import as_slice, leading_positions
from ._library import LATEST, lib
from ._names import plural
from ._numbered import holds
from ._pin import Pin
from ._variable import Variable

if TYPE_CHECKING:
    import dask.array


class Series(Array):
    """A variable with a first dimension for the steps that hold it, whose numbers are `steps`."""

    def __init__(self, added: Sequence[Variable], earlier: Series | None = None) -> None:
        self.variables: tuple[Variable, ...] = (*(earlier.variables if earlier else ()), *added)
        """The variable in each of those steps."""
        first = self.variables[0]
        self.name = first.name
        self._uniform: bool = (earlier is None or earlier._uniform) and all(
            variable._facts.shape == first._facts.shape for variable in added
        )
        # In ADIOS2's datasets even the type can change.
        self._dtype: np.dtype[Any] = np.result_type(
            (earlier or first).dtype, *{variable.dtype for variable in added}
        )

    @property
    def steps(self) -> list[int]:
        return [variable.step for variable in self.variables]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def kind(self) -> Kind:
        return self.variables[0].kind

    @property
    def is_static(self) -> bool:
        """Whether it is static in all these steps. It may still have been put again."""
        return all(variable.is_static for variable in self.variables)

    @property
    def ndim(self) -> int:
        return 1 + self.variables[0].ndim

    @property
    def attrs(self) -> Attributes:
        """The latest."""
        return Attributes(Pin(self.variables[-1]._pin.current(), LATEST), self.name)

    def __len__(self) -> int:
        return len(self.variables)

    @property
    def shape(self) -> tuple[int, ...]:
        """A ValueError if it changes from step to step."""
        return self._shape_for(...)

    def _shape_for(self, key: object) -> tuple[int, ...]:
        """Only the steps that key selects have to agree."""
        if self._uniform:
            return len(self), *self.variables[0].shape
        chosen = [self.variables[position] for position in leading_positions(key, len(self))]
        first, *others = chosen or self.variables[:1]
        for other in others:
            if other.shape != first.shape:
                raise ValueError(
                    f"{self.name!r} has the shape {first.shape} in step {first.step} and "
                    f"{other.shape} in step {other.step}: read one step at a time"
                )
        return len(self), *first.shape

    def _read_into(self, ranges: Sequence[range], out: NDArray[Any]) -> None:
        batch = Batch()
        self._add_to(batch, ranges, out)
        batch.run()

    def _add_to(self, batch: Batch, ranges: Sequence[range], out: NDArray[Any]) -> None:
        batch.add_steps(self.variables[as_slice(ranges[0])], ranges[1:], out)

    def _neighbourhood(self) -> list[int]:
        return [1, *self.variables[0]._neighbourhood()]

    def _range(self) -> tuple[Any, Any]:
        known = [variable._range() for variable in self.variables if variable.min() is not None]
        if not known:
            return None, None
        return min(low for low, _ in known), max(high for _, high in known)

    @property
    def chunks(self) -> tuple[tuple[int, ...], ...]:
        """One step at a time, cut as the first step is; values are not cut."""
        if self.kind in (Kind.GLOBAL_VALUE, Kind.LOCAL_VALUE):
            return tuple((size,) for size in self.shape)
        return (1,) * self.shape[0], *self.variables[0].chunks

    def to_dask(self, chunks: Any = None) -> dask.array.Array:
        """As Variable.to_dask."""
        return dask_array(copy.deepcopy(self), chunks)

    def __dask_tokenize__(self) -> object:
        return "tuff.Series", [variable.__dask_tokenize__() for variable in self.variables]

    def __repr__(self) -> str:
        shaped = self._uniform and self.kind is not Kind.LOCAL_ARRAY
        shape = self.variables[0].shape if shaped else "of varying shape"
        return (
            f"<tuff.Series {self.name!r}, {plural(len(self), 'step')}: "
            f"{self.kind} {shape} {type_name(self.dtype)}>"
        )


# A step's list gives this many names for the price of asking it for one.
_NAMES_A_QUESTION = 16


class SeriesCache:
    """Finds the steps that hold a name, however often f[name] is asked for.

    Asking each step is cheapest for a few names, and listing each step for many that come and go.
    So steps are listed for as much work as was spent on asking in vain. Threads may repeat each
    other's work, which does no harm.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        # By name: the number below which all steps were searched, their count, and the result.
        self._known: dict[str, tuple[int, int, Series | None]] = {}
        self._holders: dict[str, set[int]] = {}  # complete for the steps below _listed
        self._listed = 0
        self._credit = 0

    def _list_more(self, numbers: Sequence[int]) -> None:
        for position in range(bisect.bisect_left(numbers, self._listed), len(numbers)):
            if self._credit <= 0:
                return
            step = numbers[position]
            names = self._handle.strings(lib.tuff_list_variables, step, step=step)
            for name in names:
                self._holders.setdefault(name, set()).add(step)
            self._listed = step + 1
            self._credit -= _NAMES_A_QUESTION + len(names)

    def _search(self, name: str, numbers: Sequence[int], start: int) -> list[Variable]:
        with contextlib.suppress(CorruptError):  # it may not touch this name
            self._list_more(numbers)
        listed = max(self._listed, start)
        steps = [n for n in sorted(self._holders.get(name, ())) if start <= n < listed]
        steps = [n for n in steps if holds(numbers, n)]
        found = []
        for step in (*steps, *numbers[bisect.bisect_left(numbers, listed) :]):
            try:
                found.append(Variable(Pin(self._handle, step), name))
            except KeyError:
                self._credit += _NAMES_A_QUESTION
        return found

    def find(self, name: str, numbers: Sequence[int]) -> Series:
        """numbers are those of the dataset's steps."""
        searched, count, series = self._known.get(name, (0, 0, None))
        if series and count != bisect.bisect_left(numbers, searched):  # steps were removed
            kept = [variable for variable in series.variables if holds(numbers, variable._pin.step)]
            series = Series(kept) if kept else None
        if added := self._search(name, numbers, searched):
            series = Series(added, series)
        self._known[name] = max(searched, numbers[-1] + 1 if numbers else 0), len(numbers), series
        if series is None:
            raise KeyError(f"{self._handle.path}: no step has a variable {name!r}")
        return series

    def __reduce__(self) -> tuple[Any, ...]:
        return SeriesCache, (self._handle,)
