"""Self-describing, block-structured parallel I/O.

with tuff.open("run.tuff") as f:
    cells = f.step(0)["E/x"][10:20, ::2]
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, BinaryIO, Literal, cast, overload

from ._archive_file import is_file
from ._array import Array
from ._attributes import Attributes
from ._batch import read_batch
from ._elements import Kind
from ._errors import ConflictError, CorruptError, DeletedError, StaleError
from ._joined import open_reader
from ._library import Options, lib
from ._members import Path as _Path
from ._members import Paths as _Paths
from ._reader import Reader
from ._records import Records
from ._save import save
from ._series import Series
from ._step import Group, Step
from ._tree import Tree
from ._variable import Block, Box, Variable
from ._verify import Damage
from ._writable import WritableAttributes, WritableVariable
from ._writer import MODES, Writer

if TYPE_CHECKING:
    from mpi4py import MPI

__all__ = [
    "Array",
    "Attributes",
    "Block",
    "Box",
    "ConflictError",
    "CorruptError",
    "Damage",
    "DeletedError",
    "Group",
    "Kind",
    "Reader",
    "Records",
    "Series",
    "StaleError",
    "Step",
    "Tree",
    "Variable",
    "WritableAttributes",
    "WritableVariable",
    "Writer",
    "open",
    "read_batch",
    "save",
]
__version__: str = lib.tuff_version().decode()


@overload
def open(
    path: _Paths | BinaryIO,
    mode: Literal["r"] = "r",
    *,
    options: Options = None,
    comm: MPI.Intracomm | None = None,
) -> Reader: ...
@overload
def open(
    path: _Path,
    mode: Literal["w", "x", "w-", "a"],
    *,
    options: Options = None,
    comm: MPI.Intracomm | None = None,
) -> Writer: ...
def open(
    path: _Paths | BinaryIO,
    mode: str = "r",
    *,
    options: Options = None,
    comm: MPI.Intracomm | None = None,
) -> Reader | Writer:
    """Opens a tuff dataset, or for reading one of ADIOS2's.

    mode is "r" to read, "w" to replace, "x" or "w-" to create, or "a" to append. options is
    "key=value,key=value" or a dict. With comm, an mpi4py communicator, the call is collective.

    For reading, path may also be a series of datasets: "diags/openpmd_%T.bp", a glob or a list.
    It may be a ZIP archive of a dataset, or a seekable binary file object of one.
    """
    if mode == "r":
        return open_reader(path, options, comm)
    if mode not in MODES:
        raise ValueError(f"mode is {mode!r}; the choices are 'r', 'w', 'x', 'w-' and 'a'")
    if is_file(path):
        raise ValueError("a file object can only be read; `tuff pack` makes an archive")
    return Writer(os.fsdecode(cast(_Path, path)), mode, options, comm)
