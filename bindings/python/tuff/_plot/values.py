"""Slices, lines and histories."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps, colors
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from .._array import Array
from .._axes import METRES, axes_of, dimension_names, record_attributes
from .._elements import Kind
from .._history import MEANING, differing, meaning_of
from .._indexing import as_slice, select
from .._openpmd.records import units_of
from .._series import Series
from .._variable import Variable
from .text import index_text, label

# No more than a picture can show is held in memory.
MOST_POINTS = 2000
_CELLS_A_READ = 1 << 22


@dataclass
class Dimension:
    """A dimension as an axis shows it."""

    name: str
    cells: range
    grid: tuple[float, float] | None = None  # in metres: the place of cell 0, and the spacing

    def places(self, indices: Any) -> NDArray[np.float64]:
        origin, spacing = self.grid or (0, 1)
        return origin + spacing * np.asarray(indices, np.float64)

    def edges(self) -> NDArray[np.float64]:
        steps = np.arange(len(self.cells) + 1) - 0.5
        return self.places(self.cells.start + self.cells.step * steps)

    def mark(self, axis: Any) -> None:
        reach = np.abs(self.places([self.cells.start, self.cells.stop])).max()
        if self.grid and 1e-24 <= reach < 1e24:
            power = 3 * math.floor(math.log10(reach) / 3)
            axis.set_label_text(f"{label(self.name)} ({EngFormatter.ENG_PREFIXES[power]}m)")
            axis.set_major_formatter(lambda metres, _: f"{round(metres / 10**power, 9) + 0:g}")
        else:
            axis.set_label_text(label(self.name))
            axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def axis_names(variable: Variable) -> list[str]:
    if variable.kind is Kind.LOCAL_VALUE:
        return ["block"]
    if axes := axes_of(variable):
        return [axis.label for axis in axes]
    return [name or f"dimension {d}" for d, name in enumerate(dimension_names(variable))]


def _dimensions(variable: Variable, ranges: tuple[range, ...], placed: bool) -> list[Dimension]:
    """Those that have more than one cell."""
    axes = (axes_of(variable) if placed else None) or ()
    grid = [(a.origin, a.spacing) if a.dimension == METRES else None for a in axes]
    grid = grid or [None] * variable.ndim
    return [Dimension(*d) for d in zip(axis_names(variable), ranges, grid) if len(d[1]) > 1]


def chosen_cells(shape: tuple[int, ...], index: Any, most: int) -> tuple[range, ...]:
    """What index selects; without one, a cut through the middle that leaves `most` dimensions."""
    if index is None:
        cut = [axis for axis, size in enumerate(shape) if size > 1][:-most]
        index = tuple(size // 2 if axis in cut else slice(None) for axis, size in enumerate(shape))
    ranges = select(index, shape).ranges
    left = sum(len(cells) > 1 for cells in ranges)
    if left > most:
        raise ValueError(
            f"--index leaves {left} dimensions of {shape}, but only {most} can be drawn"
        )
    return ranges


def _thinned(ranges: tuple[range, ...]) -> tuple[range, ...]:
    return tuple(cells[:: max(1, -(-len(cells) // MOST_POINTS))] for cells in ranges)


def _read(array: Array, ranges: tuple[range, ...]) -> NDArray[np.float64]:
    """Magnitudes of complex numbers, and NaN for what cannot be drawn."""
    values = array[(*map(as_slice, ranges), ...)]
    values = np.abs(values) if values.dtype.kind == "c" else values
    with np.errstate(over="ignore"):
        values = (values.view(np.uint8) if values.dtype.kind == "S" else values).astype(np.float64)
    return np.where(np.isfinite(values), values, np.nan)


def _new_axes(variable: Variable | Series, title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, 4.6), dpi=120, layout="constrained")
    axes = figure.subplots()
    name = f"|{variable.name}|" if variable.dtype.kind == "c" else variable.name
    axes.set_title(label(name) + title, fontsize="medium", wrap=True)
    return figure, axes


def _unit(variable: Variable) -> str:
    attrs = variable.attrs
    unit = attrs.get("unit", attrs.get("units", ""))
    dimension = record_attributes(variable).get("unitDimension")
    if not unit and isinstance(dimension, np.ndarray) and dimension.any():
        factor = float(attrs.get("unitSI", 1))  # values are drawn as stored
        unit = f"{factor:g} " * (factor != 1) + units_of(dimension.tolist())
    return label(str(unit))


def _unit_of_all(series: Series) -> str:
    """Values are drawn as stored, so one step's unit need not be another's."""
    changing = differing(list(map(meaning_of, series.variables)), MEANING)
    return (
        f"as stored: steps differ in {', '.join(changing)}"
        if changing
        else _unit(series.variables[-1])
    )


def _linear_below(reach: float) -> float:
    """Where a logarithmic scale for both signs turns linear."""
    return float(10.0 ** max(-307, math.floor(math.log10(reach)) - 4))


def _colouring(values: NDArray[np.float64], log: bool) -> tuple[str, colors.Normalize]:
    """Values of both signs get a map that is white at 0."""
    low, high = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    reach = max(-low, high)
    if log and low < 0:
        return "RdBu_r", colors.SymLogNorm(_linear_below(reach), vmin=-reach, vmax=reach)
    if low < 0 < high:
        return "RdBu_r", colors.Normalize(-reach, reach)
    return "viridis", colors.LogNorm() if log and high > 0 else colors.Normalize()


def _image(axes: Axes, x: Any, y: Any, values: NDArray[np.float64], log: bool, unit: str) -> None:
    name, norm = _colouring(values, log)
    palette = colormaps[name].with_extremes(bad="0.75")
    image = axes.pcolorfast(x, y, values, cmap=palette, norm=norm)
    axes.figure.colorbar(image, ax=axes, label=unit)


def _scale(axes: Axes, lows: NDArray[np.float64], highs: NDArray[np.float64], log: bool) -> None:
    axes.grid(alpha=0.3)
    if log and np.any(lows < 0):
        reach = max(-np.nanmin(lows), np.nanmax(highs))
        axes.set_yscale("symlog", linthresh=_linear_below(reach))
    elif log and np.any(highs > 0):
        axes.set_yscale("log")


def _envelope(array: Array, ranges: tuple[range, ...], along: range, width: int) -> NDArray[Any]:
    """The min and max of each `width` cells of a line, so that no spike is lost."""
    bounds = np.full((2, -(-len(along) // width)), np.nan)
    for first in range(0, len(along), _CELLS_A_READ):
        part = along[first : first + _CELLS_A_READ]
        values = _read(array, tuple(part if len(r) > 1 else r for r in ranges)).ravel()
        cuts = np.maximum(0, np.arange(-(first % width), len(values), width))
        bins = slice(first // width, first // width + len(cuts))
        for row, extreme in zip(bounds, (np.fmin, np.fmax)):
            row[bins] = extreme(row[bins], extreme.reduceat(values, cuts))
    return bounds


def _curve(axes: Axes, x: Any, y: NDArray[np.float64], **style: Any) -> None:
    axes.plot(x, y, marker="." if len(y) <= 100 else "", linewidth=1.2, **style)


def _line(axes: Axes, array: Array, ranges: tuple[range, ...], along: Dimension, log: bool) -> None:
    width = -(-len(along.cells) // MOST_POINTS)
    lows, highs = _envelope(array, ranges, along.cells, width)
    x = along.places(along.cells[::width])
    if width == 1:
        _curve(axes, x, lows)
    else:
        axes.fill_between(x, lows, highs, color="C0", label=f"range of each {width} cells")
        axes.legend(loc="upper right")
    along.mark(axes.xaxis)
    _scale(axes, lows, highs, log)


def draw_step(variable: Variable, block: int | None, index: Any, log: bool, counter: str) -> Figure:
    if block is None and variable.kind is Kind.LOCAL_ARRAY:
        raise ValueError(f"{variable.name!r} is a local array: choose a --block, or --blocks")
    array = variable if block is None else variable.blocks[block]
    ranges = chosen_cells(array.shape, index, 2)
    if not all(ranges):
        raise ValueError(f"there are no cells to draw in the shape {array.shape}; see --blocks")
    if sum(len(cells) > 1 for cells in ranges) == 2:
        ranges = _thinned(ranges)
    where = f", {counter} {variable.step}" + ("" if block is None else f", block {block}")
    figure, axes = _new_axes(variable, index_text(ranges, array.shape) + where)
    shown = _dimensions(variable, ranges, placed=block is None)
    if len(shown) == 2:
        y, x = shown
        values = _read(array, ranges).squeeze()
        _image(axes, x.edges()[[0, -1]], y.edges()[[0, -1]], values, log, _unit(variable))
        x.mark(axes.xaxis)
        y.mark(axes.yaxis)
    else:
        _line(axes, array, ranges, shown[0] if shown else Dimension("", range(1)), log)
        axes.set_ylabel(_unit(variable))
    return figure


def _extremes(variable: Variable) -> list[float]:
    if variable.dtype.kind == "c":
        raise ValueError("complex numbers have no minimum or maximum: choose cells with --index")
    bounds = (variable.min(), variable.max())
    if bounds[0] is None:
        return [np.nan, np.nan]
    return [float(ord(x or b"\0") if isinstance(x, bytes) else x) for x in bounds]


def _range_history(series: Series, log: bool) -> Figure:
    figure, axes = _new_axes(series, "")
    lows, highs = np.array([_extremes(variable) for variable in series.variables]).T
    axes.fill_between(series.steps, lows, highs, color="0.9")
    _curve(axes, series.steps, highs, color="C3", label="maximum")
    _curve(axes, series.steps, lows, color="C0", label="minimum")
    axes.legend()
    axes.set_ylabel(_unit_of_all(series))
    _scale(axes, lows, highs, log)
    return figure


def _cell_history(series: Series, index: Any, log: bool) -> Figure:
    last = series.variables[-1]
    ranges = _thinned(chosen_cells(last.shape, index, 1))
    if not all(ranges):
        raise ValueError("--index selects no cells")
    figure, axes = _new_axes(series, index_text(ranges, last.shape))
    shown = _dimensions(last, ranges, placed=False)  # a grid may move from step to step
    variables = series.variables[:: -(-len(series) // MOST_POINTS) if shown else 1]
    values: Any = np.full((len(variables), *map(len, ranges)), np.nan)
    for row, variable in enumerate(variables):  # a step that is too small leaves a gap
        held = tuple(range(r.start, min(r.stop, n), r.step) for r, n in zip(ranges, variable.shape))
        values[row, ...][(*(slice(len(cells)) for cells in held), ...)] = _read(variable, held)
    values = values.reshape(len(variables), -1)
    steps = np.array([variable.step for variable in variables], np.float64)
    if shown:
        edges = np.concatenate([steps[:1] - 0.5, (steps[1:] + steps[:-1]) / 2, steps[-1:] + 0.5])
        _image(axes, edges, shown[0].edges(), values.T, log, _unit_of_all(series))
        shown[0].mark(axes.yaxis)
    else:
        _curve(axes, steps, values[:, 0])
        axes.set_ylabel(_unit_of_all(series))
        _scale(axes, values, values, log)
    return figure


def draw_history(series: Series, index: Any, log: bool, counter: str) -> Figure:
    whole = index is None and series.ndim > 1
    figure = _range_history(series, log) if whole else _cell_history(series, index, log)
    Dimension(counter, range(0)).mark(figure.axes[0].xaxis)
    return figure
