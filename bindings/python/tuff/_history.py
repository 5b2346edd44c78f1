"""How the attributes that give a series its meaning change from step to step."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._attributes import Attributes
from ._axes import NAME_ATTRIBUTES
from ._library import lib
from ._pin import Pin
from ._variable import Variable

# These turn a stored number into a value, or into none.
CODING = (
    *("scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value"),
    *("valid_min", "valid_max", "valid_range"),
)
# Values that differ in one of these cannot stand side by side.
QUANTITY = (
    *("units", "calendar", "unit", "unitSI", "unitDimension", "_Encoding", "dtype"),
    *("flag_values", "flag_masks", "flag_meanings", "axisLabels", "dataOrder", *NAME_ATTRIBUTES),
)
MEANING = CODING + QUANTITY


def meaning_of(variable: Variable) -> dict[str, Any]:
    attrs = variable.attrs
    return {name: attrs[name] for name in attrs if name in MEANING}


def _comparable(value: Any) -> Any:
    """The type does not count, nor whether one value is in a list, and NaN equals NaN."""
    return None if value is None else [None if x != x else x for x in np.ravel(value).tolist()]


def differing(versions: Sequence[Mapping[str, Any]], names: Iterable[str]) -> list[str]:
    """Those of the names that do not have one value in all versions. A unit or the like that is
    set late describes the earlier steps too, whereas a coding does not."""
    found = []
    for name in names:
        values = [_comparable(v.get(name)) for v in versions if name in v or name in CODING]
        if any(value != values[0] for value in values):
            found.append(name)
    return found


def _all_meanings(pin: Pin) -> dict[str, Any]:
    attrs = Attributes(pin, None)
    return {name: _comparable(attrs[name]) for name in attrs if name.rpartition("/")[2] in MEANING}


def _changed(before: Pin, now: Pin) -> list[str]:
    if now.handle is before.handle:
        return now.strings(lib.tuff_list_changed_attributes, now.step)
    old, new = _all_meanings(before), _all_meanings(now)  # two files of a series
    return [name for name in {*old, *new} if old.get(name) != new.get(name)]


class History:
    """Asks each step once for its changes, however many series there are."""

    def __init__(self, pin_of: Callable[[int], Pin], numbers: Sequence[int]) -> None:
        self._pin_of = pin_of
        self._numbers = numbers

    @functools.cached_property
    def _changes(self) -> dict[str, set[int]]:
        changes: dict[str, set[int]] = {}
        pins = [self._pin_of(step) for step in self._numbers[:1]]
        for step in self._numbers[1:]:
            pins = [pins[-1], self._pin_of(step)]
            for name in _changed(*pins):
                owner, _, leaf = name.rpartition("/")
                if leaf in MEANING:
                    changes.setdefault(owner, set()).add(step)
        return changes

    def spells(self, steps: Sequence[int], *owners: str) -> list[slice]:
        """Cuts a list of steps wherever the meaning of one of the owners changes."""
        changes = (step for owner in owners for step in self._changes.get(owner, ()))
        cuts = sorted({0, len(steps), *(bisect.bisect_left(steps, step) for step in changes)})
        return [slice(*ends) for ends in zip(cuts, cuts[1:])]
