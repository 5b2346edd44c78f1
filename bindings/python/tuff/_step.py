"""One step of a dataset, and groups of its variables."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from ._attributes import Attributes
from ._columns import columns_of
from ._counters import read_counters
from ._library import StepInfo, lib
from ._names import look_up, summary
from ._pin import Pin
from ._records import find_variable
from ._select import Query, Table, Where
from ._tree import Tree, _Flat, tree_of_step
from ._variable import Variable
from ._verify import Damage, find_damage


class Group(_Flat[Variable]):
    """The variables of a step whose names start with "name/", by the rest of their names."""

    def __init__(self, pin: Pin, name: str | None) -> None:
        self._pin = pin
        self._step = pin.step
        self._name = name
        self._prefix = "" if name is None else f"{name}/"

    def _below(self, names: list[str]) -> list[str]:
        return [name[len(self._prefix) :] for name in names if name.startswith(self._prefix)]

    def _names(self) -> list[str]:
        return self._below(self._pin.strings(lib.tuff_list_variables, self._step))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _variable(self, name: str) -> Variable:
        found: Variable = look_up(name, lambda name: find_variable(self._pin, self._prefix + name))
        return found

    @property
    def attrs(self) -> Attributes:
        """A group's own attributes; for a step, all attributes by their full names."""
        return Attributes(self._pin, self._name)

    def group(self, name: str) -> Group:
        """A KeyError unless it holds a variable or an attribute."""

        def find(name: str) -> Group:
            group = Group(self._pin, self._prefix + name)
            if group or group._below(list(Attributes(self._pin, None))):
                return group
            raise KeyError(f"{self._pin.handle.path}: step {self._step}: no group {group._name!r}")

        return look_up(name.rstrip("/"), find) if name.strip("/") else self

    @functools.cached_property
    def tree(self) -> Tree:
        """The same group with its groups nested, as in h5py."""
        return tree_of_step(self._pin)._grown(self._prefix)

    def _query(
        self, group: str, where: Where | None, columns: Iterable[str] | None, openpmd: bool
    ) -> Query:
        listed, find = columns_of(self.group(group), openpmd)
        if not isinstance(where or {}, Mapping):
            raise TypeError(f"where maps names to pairs (low, high), and is not {where!r}")
        where = where or {}
        if columns is None:
            columns = listed()
        names = [columns] if isinstance(columns, str) else list(columns)
        found = {name: find(name) for name in (*names, *where)}
        return Query(found, names, where)

    def select(
        self,
        group: str = "",
        where: Where | None = None,
        columns: Iterable[str] | None = None,
        *,
        openpmd: bool = False,
    ) -> Table:
        """The rows of a group's arrays that meet all conditions, as a dict of NumPy arrays.

        where maps a column's name to (low, high). Both ends count, None leaves one open, and NaN
        meets no condition. The columns are by default all arrays of one dimension. Values are as
        stored; with openpmd they are those of one particle in SI units, and positions include
        their offsets.
        """
        return self._query(group, where, columns, openpmd).whole()

    def select_pieces(
        self,
        group: str = "",
        where: Where | None = None,
        columns: Iterable[str] | None = None,
        *,
        openpmd: bool = False,
    ) -> Iterator[Table]:
        """As select, a few MiB at a time, for a result that would not fit in memory."""
        return iter(self._query(group, where, columns, openpmd))

    def _contents(self) -> str:
        return "closed" if self._pin.handle.closed else summary(self._names())

    def __repr__(self) -> str:
        return f"<tuff.Group {self._name!r}, step {self._pin.number}: {self._contents()}>"


class Step(Group):
    """The variables of one step, by name."""

    def __init__(self, pin: Pin) -> None:
        super().__init__(pin, None)

    @property
    def number(self) -> int:
        return self._pin.number

    def _info(self) -> StepInfo:
        info = StepInfo()
        self._pin.call(lib.tuff_inquire_step, self._step, info)
        return info

    @property
    def ranks(self) -> int:
        """How many wrote it."""
        return int(self._info().ranks)

    @property
    def generation(self) -> int:
        """Differs in a step of this number that is written after a rollback."""
        return int(self._info().generation)

    @property
    def shared_bytes(self) -> int:
        """Stored bytes that an earlier step wrote, and that this one did not write again."""
        return int(self._info().shared_bytes)

    @property
    def counters(self) -> dict[str, NDArray[Any]]:
        """What each rank did for this step: the fields of tuff_counters, with a row for each rank.

        A LookupError if none were recorded.
        """
        return read_counters(self._pin)

    def verify(self) -> list[Damage]:
        """Reads the whole step anew and checks every checksum. Empty if all is well."""
        return find_damage(self._pin.current(), lib.tuff_verify_step, self._step)

    def __repr__(self) -> str:
        return f"<tuff.Step {self.number}: {self._contents()}>"
