"""The map of a decomposition, over each rank's load."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from .._elements import Kind
from .._names import plural
from .._variable import Block, Variable
from .text import index_text, label
from .values import axis_names, chosen_cells

_MOST_LABELS = 64
_NULL_STYLE: dict[str, Any] = {
    "marker": "x",
    "color": "crimson",
    "linestyle": "",
    "markeredgewidth": 2,
    "clip_on": False,
    "in_layout": False,
    "zorder": 5,
}
# Pale, so that labels and marks stand out, and without the reds that those have.
_PALETTE = [colormaps["tab20"](shade) for shade in (1, 3, 5, 9, 19, 17, 11, 15)]


class _Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    rank: int
    text: str


def _paint(axes: Axes, rectangles: list[_Rectangle], **style: Any) -> None:
    corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h, *_ in rectangles]
    shades = [_PALETTE[rectangle.rank % len(_PALETTE)] for rectangle in rectangles]
    outline = 0.7 if len(rectangles) <= 400 else 0
    axes.add_collection(
        PolyCollection(corners, facecolors=shades, edgecolors="0.25", linewidths=outline, **style)
    )
    for x, y, w, h, _, text in rectangles if len(rectangles) <= _MOST_LABELS else ():
        axes.text(x + w / 2, y + h / 2, text, ha="center", va="center", size=9, clip_on=True)


def _map_rows(axes: Axes, variable: Variable, blocks: list[Block], ranks: int) -> None:
    """A row for each rank. Blocks without a place are laid end to end."""
    placed = variable.ndim == 1 and variable.kind is not Kind.LOCAL_ARRAY
    extent = variable.shape[0] if placed else sum(block.size for block in blocks)
    rectangles, nulls, end = [], [], 0
    for block in blocks:
        start = min(block.start[0], extent) if placed else end
        end += block.size
        if block.is_null:
            nulls.append((start, block.rank))
        else:
            rectangles.append(_Rectangle(start, block.rank - 0.4, block.size, 0.8, block.rank, ""))
    _paint(axes, rectangles)
    axes.plot(*np.reshape(np.array(nulls, float), (-1, 2)).T, **_NULL_STYLE)
    name = axis_names(variable)[0] if placed else "cells, block after block"
    axes.set(xlim=(0, max(1, extent)), ylim=(-0.6, ranks - 0.4), xlabel=label(name), ylabel="rank")


def _most_divided_plane(variable: Variable, blocks: list[Block]) -> tuple[Any, ...]:
    def division(axis: int) -> tuple[int, bool, int]:
        starts = {block.start[axis] for block in blocks if not block.is_null}
        return len(starts), variable.shape[axis] > 1, axis

    shown = sorted(range(variable.ndim), key=division)[-2:]
    return tuple(
        slice(None) if axis in shown or not size else size // 2
        for axis, size in enumerate(variable.shape)
    )


def _map_plane(axes: Axes, variable: Variable, blocks: list[Block], index: Any) -> str:
    """The blocks that a plane cuts, labelled by rank. Returns the plane's index."""
    shape = variable.shape
    ranges = chosen_cells(shape, index or _most_divided_plane(variable, blocks), 2)
    y, x = sorted(sorted(range(len(shape)), key=lambda axis: len(ranges[axis]))[-2:])
    cut = {axis: cells.start for axis, cells in enumerate(ranges) if axis not in (x, y)}
    rectangles = [
        _Rectangle(b.start[x], b.start[y], b.count[x], b.count[y], b.rank, str(b.rank))
        for b in blocks
        if not b.is_null and all(0 <= at - b.start[d] < b.count[d] for d, at in cut.items())
    ]
    low = np.array([ranges[x].start, ranges[y].start], float)
    high = np.maximum(low + 1, [float(ranges[x].stop), float(ranges[y].stop)])
    axes.fill_between(
        [0, shape[x]], 0, shape[y], facecolor="white", edgecolor="0.8", hatch="//", linewidth=0
    )
    _paint(axes, rectangles)
    # A null block's start may be anything, so it is brought to the edge.
    nulls = np.array([(b.start[x], b.start[y]) for b in blocks if b.is_null], float)
    axes.plot(*np.clip(nulls.reshape(-1, 2), low, high).T, **_NULL_STYLE)
    names = axis_names(variable)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set(xlabel=label(names[x]), ylabel=label(names[y]))
    return index_text(ranges, shape)


def _loads(axes: Axes, blocks: list[Block], ranks: int, log: bool) -> None:
    owners = np.array([block.rank for block in blocks], np.int64)
    raw = np.bincount(owners, [float(block.nbytes) for block in blocks], ranks)
    stored = np.bincount(owners, [float(block.stored_bytes) for block in blocks], ranks)
    _paint(axes, [_Rectangle(r - 0.4, 0, 0.8, size, r, "") for r, size in enumerate(raw) if size])
    if (stored != raw).any():
        busy = np.flatnonzero(raw)
        axes.hlines(stored[busy], busy - 0.4, busy + 0.4, "black", linewidth=2, label="stored")
    with_nulls = sorted({block.rank for block in blocks if block.is_null})
    if with_nulls:
        on_the_axis = axes.get_xaxis_transform()
        marks = np.zeros(len(with_nulls))
        axes.plot(with_nulls, marks, transform=on_the_axis, label="null block", **_NULL_STYLE)
    if raw.any():
        ratio = f"mean; the most is {raw.max() / raw.mean():.2f} times that"
        axes.axhline(raw.mean(), color="0.3", linestyle="--", linewidth=1, label=ratio)
    if log:
        axes.set_yscale("symlog")
    axes.set(xlim=(-0.6, ranks - 0.4), ylim=(0, max(1, 1.08 * max(raw.max(), stored.max()))))
    axes.set(xlabel="rank", ylabel="load")
    axes.yaxis.set_major_formatter(EngFormatter("B"))


def draw(variable: Variable, ranks: int, index: Any, log: bool, counter: str) -> Figure:
    blocks = list(variable.blocks)
    ranks = max(1, ranks, *(block.rank + 1 for block in blocks[-1:]))
    figure = Figure(figsize=(7, 6), dpi=120, layout="constrained")
    top, bottom = figure.subplots(2, 1, height_ratios=(2, 1))
    plane = ""
    if variable.ndim >= 2 and variable.kind is not Kind.LOCAL_ARRAY:
        plane = _map_plane(top, variable, blocks, index)
    elif index is None:
        _map_rows(top, variable, blocks, ranks)
    else:
        raise ValueError("with --blocks, --index chooses a plane, which this variable has not")
    _loads(bottom, blocks, ranks, log)
    for axis in (top.xaxis, top.yaxis, bottom.xaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    nulls = sum(block.is_null for block in blocks)
    top.set_title(
        f"{label(variable.name)}{plane}, {counter} {variable.step}\n"
        f"{plural(len(blocks), 'block')} from {plural(ranks, 'rank')}, {nulls} null",
        fontsize="medium",
        wrap=True,
    )
    if bottom.get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
