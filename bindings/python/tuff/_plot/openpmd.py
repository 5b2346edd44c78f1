"""Finding a record by the name that it has in every iteration, such as E/y."""

from __future__ import annotations

import copy
from collections.abc import Sequence

from .._openpmd import Component, Iteration, Iterations, NotOpenPMD
from .._variable import Variable


def series_at(paths: Sequence[str]) -> Iterations | None:
    try:
        return Iterations(paths, si=False)
    except (NotOpenPMD, OSError):  # damage matters only if it touches what is drawn
        return None


def record_in(iteration: Iteration, name: str) -> Variable | None:
    """Its `step` is the iteration's number, for titles and axes."""
    species, _, column = name.removeprefix("particles/").partition("/")
    record: Component | None = iteration.meshes.get(name)
    if record is None and species in iteration.species:
        record = iteration.species[species].get(column)
    if record is None or not isinstance(record.stored, Variable):
        return None
    variable = copy.copy(record.stored)
    variable.step = iteration.number
    return variable
