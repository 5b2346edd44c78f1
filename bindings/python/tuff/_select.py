"""Choosing the rows of a table by their values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._bounds import bounds_in
from ._columns import Column
from ._errors import CorruptError, DeletedError
from ._variable import Variable

Table = dict[str, NDArray[Any]]
Where = Mapping[str, Sequence[Any]]
_Rows = NDArray[np.int64]

_WINDOW_ROWS = 1 << 18  # few enough to be still in cache when they are compared or picked
_WINDOW_BYTES = 32 << 20
_SKIPPED_BYTES = 32 << 10  # reading fewer costs less than another request
_SAMPLING = 32  # where many rows match, one in this many shows that none lie far apart
_MOST_GROWTH = 32  # a result's room is reserved by a guess, which must not be far too large


class _Runs(NamedTuple):
    """Ranges of rows that ascend and do not overlap."""

    starts: _Rows
    stops: _Rows

    def joined(self, gap: int) -> _Runs:
        """Those that have at most gap rows between them become one."""
        breaks = np.flatnonzero(self.starts[1:] - self.stops[:-1] > gap)
        return _Runs(
            np.concatenate([self.starts[:1], self.starts[breaks + 1]]),
            np.concatenate([self.stops[breaks], self.stops[-1:]]),
        )

    def row_count(self) -> int:
        return int((self.stops - self.starts).sum())

    def mask(self) -> NDArray[np.bool_]:
        """For each row from the first start to the last stop, whether it is in a run."""
        lengths = np.diff(np.column_stack(self).ravel())
        return np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)


def _around(rows: _Rows, gap: int) -> _Runs:
    """As _Runs.joined, for single rows."""
    sample = np.append(rows[::_SAMPLING], rows[-1:])
    if np.all(np.diff(sample) <= gap):
        return _Runs(rows[:1], rows[-1:] + 1)
    return _Runs(rows, rows + 1).joined(gap)


def _common(ranges: Sequence[Sequence[slice]]) -> _Runs:
    """The rows that are in each of these lists of disjoint slices."""
    starts = np.sort(np.array([part.start for parts in ranges for part in parts], np.int64))
    stops = np.sort(np.array([part.stop for parts in ranges for part in parts], np.int64))
    # All lists hold a row if that many more slices have started than stopped.
    starts = starts[len(ranges) - 1 :]
    stops = stops[: len(starts)]
    return _Runs(starts[starts < stops], stops[starts < stops]).joined(0)


class _Condition(NamedTuple):
    column: Column
    low: Any
    high: Any

    def holds(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        result: NDArray[np.bool_] = values >= self.low
        result &= values <= self.high
        return result


def _condition(name: str, column: Column, bounds: Sequence[Any]) -> _Condition | None:
    """None if no value meets it."""
    if isinstance(bounds, (str, bytes)) or not np.iterable(bounds) or len(bounds) != 2:
        raise TypeError(f"the condition on {name!r} is {bounds!r}, not a pair (low, high)")
    if column.dtype.kind not in "biuf" or len(column.shape) != 1:
        raise TypeError(f"{name!r} is no column of real numbers, so it cannot have a condition")
    own = bounds_in(column.dtype, *bounds)
    return own and _Condition(column, *own)


class _Window:
    """Room for some consecutive rows of each variable, which are read as they are needed."""

    def __init__(self, variables: Iterable[Variable], length: int) -> None:
        by_name = {variable.name: variable for variable in variables}
        widths = {n: max(v.nbytes // length, 1) for n, v in by_name.items()}
        grains = {name: variable._rows_read_together() for name, variable in by_name.items()}
        rows = min(_WINDOW_ROWS, _WINDOW_BYTES // max(sum(widths.values()), 1))
        self.rows = min(length, max(rows, 1, *(2 * grain for grain in grains.values())))
        self._gaps = {n: max(grains[n], _SKIPPED_BYTES // widths[n]) for n in by_name}
        self._cells = {n: np.zeros((self.rows, *v.shape[1:]), v.dtype) for n, v in by_name.items()}
        self.move_to(0)

    def move_to(self, first: int) -> None:
        self._first = first
        self._loaded: set[str] = set()

    def load(self, columns: Iterable[Column], runs: Callable[[int], _Runs]) -> None:
        """runs(gap) count from the window's first row, and lie within those of the last call."""
        wanted = {v.name: v for c in columns for v in c.variables if v.name not in self._loaded}
        self._loaded.update(wanted)
        try:
            joined = {gap: runs(gap) for gap in {self._gaps[name] for name in wanted}}
            self._read((v, joined[self._gaps[name]]) for name, v in wanted.items())
        except DeletedError:
            raise
        except (LookupError, CorruptError):
            # The cause may lie between the runs, as a gap does with gaps=error.
            self._read((variable, runs(0)) for variable in wanted.values())

    def _read(self, reads: Iterable[tuple[Variable, _Runs]]) -> None:
        batch = Batch()
        for variable, runs in reads:
            cells, rest = self._cells[variable.name], list(map(range, variable.shape[1:]))
            for start, stop in zip(runs.starts.tolist(), runs.stops.tolist()):
                rows = range(self._first + start, self._first + stop)
                variable._add_to(batch, [rows, *rest], cells[start:stop])
        batch.run()

    def leading(self, column: Column, count: int) -> NDArray[Any]:
        """What was not loaded is arbitrary, and the next load may change the result."""
        return column.values(lambda variable: self._cells[variable.name][:count], count)

    def at(self, column: Column, rows: _Rows) -> NDArray[Any]:
        return column.values(lambda variable: self._cells[variable.name].take(rows, 0), len(rows))

    def copy(self, column: Column, rows: _Rows, out: NDArray[Any]) -> None:
        if column.is_stored:  # NumPy's default mode would go through a buffer
            self._cells[column.variables[0].name].take(rows, 0, out, mode="clip")
        else:
            out[...] = self.at(column, rows)


def _windows(candidates: _Runs, rows: int) -> Iterator[tuple[int, _Runs]]:
    """The first row of each window that has candidates, and those counted from it."""
    starts, stops = candidates
    end = 0
    while (low := int(np.searchsorted(stops, end, "right"))) < len(stops):
        first = max(end, int(starts[low]))
        end = first + rows
        part = slice(low, np.searchsorted(starts, end))
        yield first, _Runs(*(np.clip(edges[part] - first, 0, rows) for edges in candidates))


class Query:
    """Checks its arguments at once, and reads when it is iterated."""

    def __init__(self, columns: Mapping[str, Column], wanted: Sequence[str], where: Where) -> None:
        lengths = {column.shape[0]: name for name, column in columns.items()}
        if len(lengths) > 1:
            found = ", ".join(f"{name!r} has {length}" for length, name in lengths.items())
            raise ValueError(f"the columns differ in their numbers of rows: {found}")
        self._length = next(iter(lengths), 0)
        self._wanted = {name: columns[name] for name in wanted}
        self._conditions = []
        for name, bounds in where.items():
            condition = _condition(name, columns[name], bounds)
            if condition is None:
                self._length = 0
            elif columns[name].variables:
                self._conditions.append(condition)
            elif not condition.holds(columns[name].constant(1))[0]:
                self._length = 0

    def _candidates(self) -> tuple[_Runs, list[_Condition]]:
        """The rows that min and max leave, and the conditions, the one that leaves fewest first."""
        ranges, counts = [[slice(0, self._length)]], []
        for column, low, high in self._conditions:
            own = [
                [box.slices[0] for box in variable.find(*bounds)]
                for variable, bounds in column.stored_bounds(low, high)
            ]
            left = (sum(part.stop - part.start for part in parts) for parts in own)
            counts.append(min(left, default=math.inf))
            ranges += own
        return _common(ranges), [self._conditions[n] for n in np.argsort(counts, kind="stable")]

    def _matches(self) -> Iterator[tuple[_Window, _Rows, float]]:
        """Each window that has any, with the wanted columns loaded; the rows in it; and the share
        of the candidates that has been looked at."""
        if not self._length:
            return
        candidates, conditions = self._candidates()
        used = [*self._wanted.values(), *(condition.column for condition in conditions)]
        window = _Window((v for column in used for v in column.variables), self._length)
        seen, total = 0, candidates.row_count()
        for first, runs in _windows(candidates, window.rows):
            window.move_to(first)
            seen += runs.row_count()
            mask = runs.mask()
            for condition in conditions[:1]:
                window.load([condition.column], runs.joined)
                mask &= condition.holds(window.leading(condition.column, len(mask)))
            rows = np.flatnonzero(mask)
            for condition in conditions[1:]:
                window.load([condition.column], partial(_around, rows))
                rows = rows[condition.holds(window.at(condition.column, rows))]
            if len(rows):
                window.load(self._wanted.values(), partial(_around, rows))
                yield window, rows, seen / total

    def __iter__(self) -> Iterator[Table]:
        for window, rows, _ in self._matches():
            yield {name: window.at(column, rows) for name, column in self._wanted.items()}

    def whole(self) -> Table:
        table = {
            name: np.empty((0, *column.shape[1:]), column.dtype)
            for name, column in self._wanted.items()
            if column.variables
        }
        count = room = 0
        for window, rows, share in self._matches():
            end = count + len(rows)
            if end > room:  # memory that is reserved and never written costs nothing
                growth = 1 if share == 1 else min(1.25 / share, _MOST_GROWTH)
                room = min(int(end * growth), self._length)
                for name in table:
                    table[name] = _with_room(table[name][:count], room)
            for name in table:
                window.copy(self._wanted[name], rows, table[name][count:end])
            count = end
        for cells in table.values():
            cells.resize((count, *cells.shape[1:]), refcheck=False)
        return {n: table[n] if n in table else c.constant(count) for n, c in self._wanted.items()}


def _with_room(cells: NDArray[Any], rows: int) -> NDArray[Any]:
    larger = np.empty((rows, *cells.shape[1:]), cells.dtype)
    larger[: len(cells)] = cells
    return larger
