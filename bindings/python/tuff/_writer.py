"""A dataset that is open for writing."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Callable, Sequence
from ctypes import c_int32, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._composite import WritableRecords, WritableStrings, checked_members, is_composite
from ._elements import DTYPES, STRING, Kind, type_of
from ._errors import ConflictError, check
from ._library import MAX_DIMS, Options, encode, encode_options, lib
from ._session import APPEND, Session
from ._writable import Shape, WritableAttributes, WritableVariable, as_block, as_tuple, shape_dims

if TYPE_CHECKING:
    from mpi4py import MPI

MODES = {"x": 1, "w-": 1, "w": 2, "a": APPEND}


class Writer:
    """Takes blocks and attributes into the open step, which commit ends.

    With a communicator, commit, abort, wait, test and close are collective, and nothing else is.
    """

    def __init__(
        self, path: str, mode: str, options: Options = None, comm: MPI.Intracomm | None = None
    ) -> None:
        self.path = path
        self._session = Session(path, MODES[mode], encode_options(options), comm)
        self._variables: dict[str, WritableVariable] = {}
        self.attrs = WritableAttributes(self._session, None)
        weakref.finalize(self, self._session.forget)

    @property
    def step(self) -> int:
        """The number of the open step."""
        with self._session.use() as writer:
            return int(lib.tuff_writer_step(writer))

    def _define(
        self,
        function: Callable[..., int],
        name: str,
        kind: Kind,
        dtype: DTypeLike,
        shape: tuple[int | None, ...],
        *details: object,
    ) -> WritableVariable:
        number, pointer = type_of(dtype), c_void_p()
        with self._session.use() as writer:
            status = function(writer, encode(name), number, len(shape), *details, pointer)
            check(status, outside=ValueError)
            known = self._variables.get(name)
            if known is None or known._pointer.value != pointer.value:
                known = WritableVariable(self._session, pointer, name, kind, DTYPES[number], shape)
                self._variables[name] = known
            return known

    def _define_composite(
        self, name: str, dtype: np.dtype[Any], shape: tuple[int | None, ...], options: Options
    ) -> WritableVariable:
        """For a structured type, or an array of strings."""
        joined, known = None in shape, self._variables.get(name)
        kind = Kind.JOINED_ARRAY if joined else Kind.GLOBAL_ARRAY
        dtype = DTYPES[STRING] if dtype.names is None else dtype
        if known is not None and (known.dtype, known.shape) != (dtype, shape):
            raise ConflictError(f"{name!r} is defined as {known.dtype} of the shape {known.shape}")
        variable: WritableVariable
        if dtype.names is not None:
            define = self.define_joined if joined else self.define
            variables = {
                path: define(member, base, shape + own, options=options)
                for path, member, base, own in checked_members(name, dtype)
            }
            variable = WritableRecords(name, dtype, shape, variables)
        elif joined and len(shape) > 1:
            raise ValueError(f"{name!r}: a joined array of strings has only one dimension")
        else:
            stored = self.define_local(name, str, options=options)
            variable = stored if stored is known else WritableStrings(stored, kind, shape)
        self._variables[name] = variable
        return variable

    def define(
        self,
        name: str,
        dtype: DTypeLike,
        shape: Shape = (),
        *,
        fill: ArrayLike | None = None,
        options: Options = None,
    ) -> WritableVariable:
        """Defines a global array, or with the shape () a global value."""
        sizes = as_tuple(shape)
        kind = Kind.GLOBAL_ARRAY if sizes else Kind.GLOBAL_VALUE
        details = (shape_dims(sizes, joined=False), encode_options(options))
        if is_composite(np.dtype(dtype), sizes):
            variable = self._define_composite(name, np.dtype(dtype), sizes, options)
        else:
            variable = self._define(lib.tuff_define_array, name, kind, dtype, sizes, *details)
        if fill is not None:
            variable.set_fill(fill)
        return variable

    def define_local(
        self, name: str, dtype: DTypeLike, ndim: int = 0, *, options: Options = None
    ) -> WritableVariable:
        """Defines an array of blocks without a place, or with ndim 0 a value for each put."""
        if not 0 <= operator.index(ndim) <= MAX_DIMS:
            raise ValueError(f"{name!r}: ndim is {ndim}, not 0 to {MAX_DIMS}")
        kind = Kind.LOCAL_ARRAY if ndim else Kind.LOCAL_VALUE
        shape = (None,) * ndim
        return self._define(
            lib.tuff_define_local, name, kind, dtype, shape, encode_options(options)
        )

    def define_joined(
        self,
        name: str,
        dtype: DTypeLike,
        shape: Sequence[int | None] = (None,),
        *,
        options: Options = None,
    ) -> WritableVariable:
        """Defines an array whose blocks are concatenated along the axis that is None in shape."""
        sizes = as_tuple(shape)
        details = (shape_dims(sizes, joined=True), sizes.index(None), encode_options(options))
        if is_composite(np.dtype(dtype), sizes):
            return self._define_composite(name, np.dtype(dtype), sizes, options)
        return self._define(lib.tuff_define_joined, name, Kind.JOINED_ARRAY, dtype, sizes, *details)

    def put(
        self,
        name: str,
        data: ArrayLike,
        start: int | Sequence[int] | None = None,
        *,
        shape: Shape | None = None,
    ) -> WritableVariable:
        """Puts a block, first defining a global variable of its type if the name is new.

        Without start and shape, the block is the whole. A global array is resized to match.
        """
        array = as_block(data)
        variable = self._variables.get(name)
        if shape is None and start is None and (not variable or variable.kind is Kind.GLOBAL_ARRAY):
            shape = array.shape
        if variable is None:
            if shape is None:
                raise ValueError(f"{name!r} is new, so a block with a start needs the whole shape")
            variable = self.define(name, array.dtype, shape)
        elif shape is not None and as_tuple(shape) != variable.shape:
            # Resizing puts it in the step, so whatever could refuse the block comes first.
            array = variable._checked(array, start, as_tuple(shape))
            variable.resize(shape)
        variable.put(array, start)
        return variable

    def __setitem__(self, name: str, data: ArrayLike) -> None:
        self.put(name, data)

    def __getitem__(self, name: str) -> WritableVariable:
        """A variable that this rank has defined."""
        return self._variables[name]

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def commit(self) -> None:
        """Ends the open step and begins the next. After a ConflictError the writer is usable."""
        self._session.whole_arrays.clear()
        self._session.collective(lib.tuff_commit)

    def abort(self) -> None:
        """Drops the open step."""
        self._session.whole_arrays.clear()
        self._session.collective(lib.tuff_abort)

    def wait(self) -> None:
        """With async=on, returns once the last accepted step is committed."""
        self._session.collective(lib.tuff_wait)

    def test(self) -> bool:
        """As wait, if that needs no waiting; tells whether it was so."""
        done = c_int32()
        self._session.collective(lib.tuff_test, done)
        return bool(done)

    @property
    def closed(self) -> bool:
        return self._session.closed

    def close(self) -> None:
        """Commits the open step if any variable is in it."""
        self._session.close()

    def abandon(self, seconds: float = 5) -> None:
        """Drops the open step and closes, whatever the other ranks are doing.

        It waits that long for other ranks to do the same. Any that go on get a ConflictError.
        """
        self._session.abandon(seconds)

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            self.close()
            return
        try:
            self._session.discard()  # not abandon: other ranks may abort too, or come much later
        except Exception as failure:  # it must not hide the cause
            vars(error).setdefault("__notes__", []).append(f"Closing then failed: {failure}")

    def __repr__(self) -> str:
        return f"<tuff.Writer {self.path!r}: {'closed' if self.closed else f'step {self.step}'}>"
