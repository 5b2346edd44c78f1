"""Saving an xarray object."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal

from ._library import Options
from ._writer import MODES, Writer

if TYPE_CHECKING:
    import xarray as xr


def save(
    dataset_or_tree: xr.Dataset | xr.DataTree | xr.DataArray,
    path: str | bytes | os.PathLike[str] | os.PathLike[bytes],
    mode: Literal["w", "x", "w-", "a"] = "w",
    *,
    options: Options = None,
) -> None:
    """Stores an xarray object as one step, from which xarray's engine "tuff" gives it back.

    mode is "w" to replace, "x" or "w-" to create, or "a" to add a step. Dask arrays are computed
    and written chunk by chunk. If anything fails, the steps that were there stay as they were.
    """
    from ._backend.storing import datasets_of, name_of, store  # only this needs xarray

    if mode not in MODES:
        raise ValueError(f"mode is {mode!r}; the choices are 'w', 'x', 'w-' and 'a'")
    datasets = datasets_of(dataset_or_tree)
    with Writer(os.path.expanduser(os.fsdecode(path)), mode, options) as writer:
        store(writer, datasets, name_of(dataset_or_tree))
