"""Keeping hold of a step while the dataset is closed and opened again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ._errors import StaleError
from ._handle import Handle
from ._library import LATEST, StepInfo, lib

_GONE = -1
_MOST_IDENTITIES = 1 << 16  # a reader may follow a writer for ever


class Identity(NamedTuple):
    """What tells a step from any other that was ever at its path."""

    id: int
    step: int
    generation: int | None
    """None if the step is too damaged to say."""


def _identify(handle: Handle, step: int) -> Identity:
    known = handle.reader().identities
    identity = known.get(step)
    if identity is None:
        info = StepInfo()
        try:
            handle.call(lib.tuff_inquire_step, step, info)
        except LookupError:
            return Identity(handle.info().id, step, _GONE)
        except (OSError, NotImplementedError):  # a use reports it; verify must still work
            return Identity(handle.info().id, step, None)
        if len(known) >= _MOST_IDENTITIES:
            known.clear()
        identity = known[step] = Identity(handle.info().id, step, info.generation)
    return identity


class Pin:
    """A step, or LATEST, as it was when this was made."""

    def __init__(self, handle: Handle, step: int) -> None:
        self.handle = handle
        self.step = step
        self._opening = handle.opening()
        number = max(handle.info().step_count - 1, 0) if step == LATEST else step
        self.identity = _identify(handle, number)

    @property
    def number(self) -> int:
        """What users call the step. In a series that is not `step`, which is for the library."""
        return self.step + (self.handle.offset or 0)

    def current(self) -> Handle:
        """The handle, once it is known that reopening did not lead to another step."""
        opening = self.handle.opening()
        if opening is not self._opening:
            then, now = self.identity, _identify(self.handle, self.identity.step)
            comparable = then.generation not in (None, _GONE) and now.generation is not None
            if then != now and comparable and not self.handle.lost(then.step):  # a use says that
                raise StaleError(
                    f"{self.handle.path}: step {then.step} was replaced, rolled back or pruned "
                    "since it was opened"
                )
            self._opening = opening
        return self.handle

    def call(self, function: Callable[..., int], *arguments: object, **how: Any) -> None:
        self.current().call(function, *arguments, step=self.step, **how)

    def strings(self, function: Callable[..., int], *arguments: object) -> list[str]:
        return self.current().strings(function, *arguments, step=self.step)
