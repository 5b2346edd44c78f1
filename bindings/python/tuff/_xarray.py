"""xarray's engine "tuff"."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Literal

import xarray as xr
from xarray.backends import BackendEntrypoint

from ._archive_file import is_file
from ._backend import openpmd as openpmd_view
from ._backend.contents import Contents
from ._backend.lazy import identified
from ._backend.restoring import Saved, find_saved
from ._errors import StaleError
from ._joined import JoinedReader, open_reader
from ._library import Options
from ._members import is_series
from ._openpmd import Iterations
from ._reader import Reader

_TRIES = 10


def _at_home(path: Any) -> Any:
    if is_series(path) and not isinstance(path, (str, bytes, os.PathLike)):
        return [_at_home(member) for member in path]
    return path if is_file(path) else os.path.expanduser(os.fsdecode(path))


def _reader(path: Any, options: Options, step: int | None) -> Reader:
    reader = open_reader(path, options)
    if isinstance(reader, JoinedReader) and step is None:
        reader._members.holders(lambda _: True)  # or each variable would open each file
    return reader


def _survey(
    path: Any, options: Options, group: str | None, step: int | None, *how: Any
) -> tuple[Reader, Saved | Contents]:
    """Starts again if a writer deletes steps meanwhile, so that all variables see the same."""
    for _ in range(_TRIES):
        reader = _reader(path, options, step)
        kept = reader._info().kept_steps
        try:
            contents = find_saved(reader, group, step, *how) or Contents(reader, group, step, *how)
            if reader._info().kept_steps == kept:
                return reader, contents
        except (LookupError, OSError):
            if reader._info().kept_steps == kept:
                raise
    raise StaleError(f"{reader.path}: its writer deletes steps faster than they can be opened")


def _open(
    path: Any,
    form: Literal["dataset", "groups", "tree"],
    *,
    drop_variables: str | Iterable[str] | None = None,
    group: str | None = None,
    step: int | None = None,
    options: Options = None,
    openpmd: bool = False,
    iteration: Any = None,
    **decoders: Any,
) -> tuple[dict[str, xr.Dataset], str | None]:
    """The datasets by their paths, and the name of a tree of them."""
    path = _at_home(path)
    grouped = form != "dataset"
    if openpmd:
        series = Iterations(path, options, si=decoders.get("mask_and_scale") is not False)
        datasets = openpmd_view.datasets(series, group, iteration, step, drop_variables, grouped)
        for dataset in datasets.values():
            identified(dataset).set_close(series.release)
        return datasets, None
    if iteration is not None:
        raise ValueError("iteration needs openpmd=True; without that, give a step")
    reader, contents = _survey(path, options, group, step, drop_variables, decoders, grouped)
    if isinstance(contents, Saved):
        datasets, name = contents
    else:
        stored = contents.by_group(aligned=form == "tree") if grouped else {"/": contents.flat()}
        datasets, name = {at: xr.decode_cf(each, **decoders) for at, each in stored.items()}, None
    for dataset in datasets.values():
        identified(dataset).set_close(reader._handle.release)
    return datasets, name


class Backend(BackendEntrypoint):
    description = "Open tuff datasets, and ADIOS2's BP4 and BP5"
    supports_groups = True
    open_dataset_parameters = (
        *("filename_or_obj", "drop_variables", "group", "step", "options", "mask_and_scale"),
        *("decode_times", "decode_timedelta", "concat_characters", "use_cftime", "decode_coords"),
        *("openpmd", "iteration"),
    )

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        if isinstance(filename_or_obj, (list, tuple)):
            return bool(filename_or_obj) and all(map(self.guess_can_open, filename_or_obj))
        named = isinstance(filename_or_obj, (str, os.PathLike))
        return named and os.fsdecode(filename_or_obj).rstrip("/").endswith((".tuff", ".tuff.zip"))

    def open_dataset(self, filename_or_obj: Any, **arguments: Any) -> xr.Dataset:
        return _open(filename_or_obj, "dataset", **arguments)[0]["/"]

    def open_groups_as_dict(self, filename_or_obj: Any, **arguments: Any) -> dict[str, xr.Dataset]:
        return _open(filename_or_obj, "groups", **arguments)[0]

    def open_datatree(self, filename_or_obj: Any, **arguments: Any) -> xr.DataTree:
        datasets, name = _open(filename_or_obj, "tree", **arguments)
        tree = xr.DataTree.from_dict(datasets, name=name)
        tree.set_close(datasets["/"].close)
        return tree
