"""The arrays of a group as the columns of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._attributes import Attributes
from ._elements import Kind
from ._names import look_up
from ._openpmd import records, species_in
from ._variable import Variable

if TYPE_CHECKING:
    from ._step import Group

_PATCHES = "particlePatches"  # openPMD's table of a species' parts, within that of its particles


class Term(NamedTuple):
    """A variable or a constant, and the factor that it is taken with."""

    source: Any
    factor: float = 1.0

    def values(self, cells: Callable[[Variable], NDArray[Any]], dtype: np.dtype[Any]) -> Any:
        stored = cells(self.source) if isinstance(self.source, Variable) else self.source
        if self.factor == 1:
            return stored.astype(dtype, copy=False)
        return np.multiply(stored, self.factor, dtype=dtype)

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
        dtype: np.dtype[Any] | None = None,
        divisor: tuple[Column, float] | None = None,
    ) -> None:
        self.terms = terms
        self.shape = shape
        self._divisor = divisor
        self.variables: list[Variable] = [t.source for t in terms if isinstance(t.source, Variable)]
        self.variables += divisor[0].variables if divisor else []
        first, factor = terms[0]
        self.dtype = first.dtype if dtype is None else dtype
        self.is_stored = (len(terms), factor, divisor, self.dtype) == (1, 1, None, first.dtype)

    def values(self, cells: Callable[[Variable], NDArray[Any]], count: int) -> NDArray[Any]:
        """cells gives the same count rows of each variable."""
        if self.is_stored and self.variables:
            return cells(self.variables[0])
        return self._sum(cells) if self.variables else self.constant(count)

    def _sum(self, cells: Callable[[Variable], NDArray[Any]]) -> Any:
        with np.errstate(all="ignore"):
            first, *others = (term.values(cells, self.dtype) for term in self.terms)
            if self._divisor:
                first = first / self._divisor[0]._sum(cells) ** self._divisor[1]
            return sum(others, first)

    def constant(self, count: int) -> NDArray[Any]:
        """For a column without variables. It takes no memory."""
        value = self.terms[0].source if self.is_stored else self._sum(np.asarray)
        return np.broadcast_to(value, (count, *self.shape[1:]))

    def stored_bounds(self, low: Any, high: Any) -> Iterator[tuple[Variable, list[Any]]]:
        """For its variables, bounds outside which the column's value is outside low to high."""
        for number, (source, factor) in enumerate(self.terms):
            if not isinstance(source, Variable) or not factor or self._divisor:
                continue
            if self.is_stored:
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


def _stored(group: Group, name: str) -> Column:
    """A variable, or else openPMD's constant component."""
    try:
        variable = group._variable(name)
    except KeyError:
        attrs = Attributes(group._pin, group._prefix + name)
        if "value" not in attrs or "shape" not in attrs:
            raise
        return Column([Term(np.ravel(attrs["value"])[0])], tuple(np.ravel(attrs["shape"]).tolist()))
    if not isinstance(variable, Variable) or not variable.shape:
        raise TypeError(f"{name!r} is no array of numbers or strings, so it cannot be a column")
    return Column([Term(variable)], variable.shape)


def _stored_names(group: Group) -> list[str]:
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
    return sorted(name for name in names if name.partition("/")[0] != _PATCHES)


def _in_si(component: records.Column) -> Column:
    terms = []
    for part in filter(None, (component, component.offset)):
        stored = part.stored
        if not isinstance(stored, Variable):
            stored = stored.flat[0] if stored.size else stored.dtype.type()
        terms.append(Term(stored, part.unit_si))
    divisor = None
    if component.weighting is not None:
        divisor = _in_si(component.weighting), float(component.record["weightingPower"])
    return Column(terms, component.shape, component.dtype, divisor)


def columns_of(
    group: Group, in_si: bool
) -> tuple[Callable[[], list[str]], Callable[[str], Column]]:
    """How to list a group's columns, and how to find one."""
    if not in_si:
        return lambda: _stored_names(group), lambda name: look_up(name, partial(_stored, group))
    species = species_in(group._pin, group._prefix, si=True)

    def find(name: str) -> Column:
        if name not in species:
            raise KeyError(f"{group._prefix}: no column {name!r} among {', '.join(species)}")
        return _in_si(species[name])

    return lambda: list(species), find
