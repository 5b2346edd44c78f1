"""The arrays of a group as the columns of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._attributes import Attributes
from ._elements import Kind
from ._names import look_up
from ._variable import Variable

if TYPE_CHECKING:
    from ._step import Group

_PATCHES = "particlePatches"  # openPMD's table of a species' parts, within that of its particles
_OFFSETS = "positionOffset"
_WEIGHTS = "weighting"


class Term(NamedTuple):
    """A variable or a constant, and the factor that it is taken with."""

    source: Any
    factor: float = 1.0

    def span(self) -> tuple[Any, Any]:
        """Its least and greatest value, or NaN if those are unknown."""
        source = self.source
        ends = (
            [source.min(), source.max(), source.fill] if isinstance(source, Variable) else [source]
        )
        values = np.array([np.nan if end is None else end for end in ends], np.longdouble)
        return (values * self.factor).min(), (values * self.factor).max()


class Column:
    """The sum of its terms, of which the first may be divided by a power of another column."""

    def __init__(
        self,
        terms: Sequence[Term],
        shape: tuple[int, ...],
        in_si: bool = False,
        divisor: tuple[Column, float] | None = None,
    ) -> None:
        self.terms = terms
        self.shape = shape
        self._divisor = divisor
        self.variables: list[Variable] = [t.source for t in terms if isinstance(t.source, Variable)]
        self.variables += divisor[0].variables if divisor else []
        dtypes = [term.source.dtype for term in terms]
        is_plain = len(terms) == 1 and terms[0].factor == 1 and not divisor
        # The square of a momentum in SI is below the range of float32.
        keeps_type = is_plain and not (in_si and dtypes[0].kind in "fc")
        self.dtype = dtypes[0] if keeps_type else np.result_type(np.float64, *dtypes)
        self._is_stored = is_plain and self.dtype == dtypes[0]

    def values(self, cells: Callable[[Variable], NDArray[Any]], count: int) -> NDArray[Any]:
        """cells gives the same count rows of each variable."""
        if self._is_stored and self.variables:
            return cells(self.variables[0])
        return self._sum(cells) if self.variables else self.constant(count)

    def _sum(self, cells: Callable[[Variable], NDArray[Any]]) -> Any:
        with np.errstate(all="ignore"):
            first, *others = (
                np.multiply(cells(of) if isinstance(of, Variable) else of, factor, dtype=self.dtype)
                for of, factor in self.terms
            )
            if self._divisor:
                first = first / self._divisor[0]._sum(cells) ** self._divisor[1]
            return sum(others, first)

    def constant(self, count: int) -> NDArray[Any]:
        """For a column without variables. It takes no memory."""
        value = self.terms[0].source if self._is_stored else self._sum(np.asarray)
        return np.broadcast_to(value, (count, *self.shape[1:]))

    def stored_bounds(self, low: Any, high: Any) -> Iterator[tuple[Variable, list[Any]]]:
        """For its variables, bounds outside which the column's value is outside low to high."""
        for number, (source, factor) in enumerate(self.terms):
            if not isinstance(source, Variable) or not factor or self._divisor:
                continue
            if self._is_stored:
                yield source, [low, high]
                continue
            with np.errstate(all="ignore"):
                spans = [term.span() for n, term in enumerate(self.terms) if n != number]
                least, most = np.array([(0, 0), *spans], np.longdouble).sum(axis=0)
                ends = np.array([low, high], np.longdouble)
                info = np.finfo(np.float64)
                rounding = 8 * info.eps * (abs(ends) + abs(least) + abs(most)) + info.tiny
                bounds = (ends - [most, least] + rounding * [-1, 1]) / factor
            known = [bound if np.isfinite(bound) else None for bound in bounds]
            yield source, known if factor > 0 else known[::-1]


def _stored(group: Group, name: str) -> tuple[Any, tuple[int, ...], Attributes]:
    """A variable, or else openPMD's constant component, with its shape and attributes."""
    try:
        variable = group[name]
    except KeyError:
        attrs = Attributes(group._pin, group._prefix + name)
        if "value" not in attrs or "shape" not in attrs:
            raise
        return np.ravel(attrs["value"])[0], tuple(np.ravel(attrs["shape"]).tolist()), attrs
    if not isinstance(variable, Variable) or not variable.shape:
        raise TypeError(f"{name!r} is no array of numbers or strings, so it cannot be a column")
    return variable, variable.shape, variable.attrs


def _number(attrs: Attributes, name: str, default: float) -> float:
    return float(np.ravel(attrs.get(name, default))[0])


def _companion(group: Group, name: str, shape: tuple[int, ...]) -> Column | None:
    """A column that goes into the values of another, which has that shape."""
    try:
        column = find_column(group, name, in_si=True)
    except KeyError:
        return None
    if column.shape != shape:
        raise ValueError(f"{name!r} has the shape {column.shape}, and not {shape} as its species")
    return column


def find_column(group: Group, name: str, in_si: bool) -> Column:
    """In SI, its values are those of xarray's view of openPMD."""
    source, shape, attrs = look_up(name, lambda name: _stored(group, name))
    if not in_si:
        return Column([Term(source)], shape)
    terms, divisor = [Term(source, _number(attrs, "unitSI", 1))], None
    record, slash, axis = name.strip("/").partition("/")
    if record == "position" and (offset := _companion(group, _OFFSETS + slash + axis, shape)):
        terms += offset.terms
    of_record = Attributes(group._pin, group._prefix + record)
    power = _number(of_record, "weightingPower", 0) * bool(_number(of_record, "macroWeighted", 0))
    if power and record != _WEIGHTS and (weights := _companion(group, _WEIGHTS, shape)):
        divisor = weights, power
    return Column(terms, shape, in_si, divisor)


def column_names(group: Group, in_si: bool) -> list[str]:
    """Those of the arrays of one dimension, and of the constants that stand for one."""
    names = {
        name
        for name, array in group.items()
        if array.ndim == 1 and array.kind is not Kind.LOCAL_ARRAY
    }
    attrs = Attributes(group._pin, None)
    listed = set(group._below(list(attrs)))
    for name in listed:
        owner, _, leaf = name.rpartition("/")
        is_constant = owner and leaf == "value" and f"{owner}/shape" in listed
        if is_constant and np.size(attrs[f"{group._prefix}{owner}/shape"]) == 1:
            names.add(owner)
    hidden = (_PATCHES, _OFFSETS) if in_si else (_PATCHES,)
    return sorted(name for name in names if name.partition("/")[0] not in hidden)
