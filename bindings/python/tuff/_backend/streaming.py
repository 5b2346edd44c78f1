"""Putting arrays that need not fit in memory."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from .._writable import WritableVariable
from .coding import Coding

_SLAB_BYTES = 64 << 20


class Target:
    """Takes the parts of an array, from any thread."""

    def __init__(self, variable: WritableVariable, coding: Coding) -> None:
        self._variable = variable
        self._coding = coding

    def __setitem__(self, key: Any, values: Any) -> None:
        self._variable[key] = self._coding.encoded(np.asanyarray(values))

    def __dask_tokenize__(self) -> object:
        return "tuff.Target", id(self)


def put_in_slabs(variable: xr.Variable, target: Target) -> None:
    """One that is still in its file is read a slab at a time, and xarray keeps none of it."""
    shape, cells = variable.shape, max(_SLAB_BYTES // variable.dtype.itemsize, 1)
    lengths = [max(cells // max(math.prod(shape[n + 1 :]), 1), 1) for n in range(len(shape))]
    for corner in itertools.product(*(range(0, size, n) for size, n in zip(shape, lengths))):
        key = tuple(slice(first, first + length) for first, length in zip(corner, lengths))
        target[key] = variable[key].values


def _fetch(client: Any, arrays: Sequence[tuple[Any, Target]]) -> None:
    """A writer stays in its process, so the chunks of a cluster come here, one at a time."""
    from dask.array.core import slices_from_chunks

    places = [(target, key) for array, target in arrays for key in slices_from_chunks(array.chunks)]  # type: ignore[no-untyped-call]
    futures = deque(client.compute([c for array, _ in arrays for c in array.to_delayed().flat]))
    for target, key in places:
        target[key] = futures.popleft().result()


def stream(arrays: Sequence[tuple[Any, Target]]) -> None:
    """Computes Dask's arrays together, so that what they share is done once."""
    if not arrays:
        return
    import dask.array
    import dask.base
    import dask.local

    scheduler = dask.base.get_scheduler()  # type: ignore[no-untyped-call]
    if hasattr(client := getattr(scheduler, "__self__", None), "gather"):
        _fetch(client, arrays)
    else:
        here = "synchronous" if scheduler is dask.local.get_sync else "threads"
        sources, targets = zip(*arrays)
        dask.array.store(list(sources), list(targets), lock=False, scheduler=here)
