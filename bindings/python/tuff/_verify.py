"""Checking a dataset against its checksums."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ._callbacks import Callbacks
from ._elements import box_slices
from ._errors import DeletedError
from ._handle import Handle
from ._library import LATEST, DamageVisitor, Observer, Progress, decode

_LOSSES = dict(enumerate(("copy", "cells", "variable", "attribute", "step"), start=1))


class Damage(NamedTuple):
    """One finding of verify."""

    loss: str
    """One of "cells", "variable", "attribute", "step", or "copy", which no read needs."""
    step: int | None
    name: str | None
    file: str | None
    block: int | None
    slices: tuple[slice, ...] | None
    """The lost cells, as an index of the variable; for a local array, of the block."""
    message: str


def _damage_from(info: Any, offset: int) -> Damage:
    loss = _LOSSES[info.loss]
    return Damage(
        loss,
        None if info.step == LATEST else offset + info.step,
        None if info.name is None else decode(info.name),
        None if info.file is None else decode(info.file),
        info.block if loss == "cells" else None,
        box_slices(info.start, info.count, info.ndim) if loss == "cells" else None,
        decode(info.message),
    )


def find_damage(handle: Handle, verify: Callable[..., int], *step: int) -> list[Damage]:
    found: list[Damage] = []
    statuses = set()

    def note(pointer: Any) -> None:
        found.append(_damage_from(pointer.contents, handle.offset or 0))
        statuses.add(pointer.contents.status)

    with Callbacks() as callbacks:
        observer = Observer(
            damage=callbacks.wrap(DamageVisitor, note),
            progress=callbacks.wrap(Progress, lambda _: None),  # lets Ctrl-C in
        )
        status = verify(handle.reader(), *step, observer)
        if status not in statuses:
            handle.check(status, DeletedError if step and handle.lost(*step) else LookupError)
    return found
