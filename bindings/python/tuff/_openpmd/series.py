"""The iterations of a series, found by opening as few of its datasets as possible."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from typing import Any, overload

from .._archive_file import is_file
from .._library import Options, encode_options
from .._members import Paths, anchored, expand, last_number, series_in
from .iteration import Iteration
from .storage import Storage


def _numbers_in_names(members: Sequence[Storage]) -> list[int] | None:
    """Those of a file-based series, whose first and last files hold what their names say."""
    numbers = [n for member in members if (n := last_number(member.path)) is not None]
    if len(set(numbers)) < len(members):
        return None
    for end in (0, -1):
        if list(members[end].steps) != [numbers[end]] or members[end].encoding != "fileBased":
            return None
    return numbers


def _sources(paths: Any) -> Sequence[Any]:
    if is_file(paths):
        return [paths]
    given = anchored(paths)
    return expand(given if given[1:] else [series_in(given[0])])


class Iterations(Sequence[Iteration]):
    """Those of a dataset, a folder, a pattern or a list, by rising number. It pickles as paths.

    Values are in SI units or, without si, as they are stored. If an iteration was written twice,
    as after a restart, the later one counts.
    """

    def __init__(self, paths: Paths, options: Options = None, si: bool = True) -> None:
        encoded = encode_options(options) + b",gaps=error" * si  # so that they can become NaN
        self._members = [Storage(source, encoded) for source in _sources(paths)]
        written = list(self._members)
        while written and not written[-1].steps:
            written.pop()
        named = _numbers_in_names(written) if written else None
        if named:
            homes = dict(zip(named, written))
        else:
            homes = {number: member for member in written for number in member.steps}
        self.numbers = sorted(homes)
        self._iterations = [Iteration(homes[n], n, si, assumed=bool(named)) for n in self.numbers]

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, index: int) -> Iteration: ...
    @overload
    def __getitem__(self, index: slice) -> list[Iteration]: ...
    def __getitem__(self, index: int | slice) -> Iteration | list[Iteration]:
        return self._iterations[index]

    def numbered(self, number: int) -> Iteration:
        """Negative numbers count back from the last."""
        index = number if number < 0 else bisect.bisect_left(self.numbers, number)
        if -len(self) <= index < len(self) and (number < 0 or self.numbers[index] == number):
            return self[index]
        there = f"{len(self)}, from {self.numbers[0]} to {self.numbers[-1]}" if self else "none"
        raise KeyError(f"{self._members[0].path}: no iteration {number}: the series has {there}")

    def release(self) -> None:
        """Closes the files until the next use."""
        for member in self._members:
            member.release()
