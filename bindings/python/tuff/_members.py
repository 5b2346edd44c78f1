"""Which datasets a pattern or a list stands for, and in what order."""

from __future__ import annotations

import fnmatch
import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Union

from ._url import discreet

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Paths = Union[Path, Iterable[Path]]

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*([^?#]*)")
_ITERATION = re.compile(r"%(\d*)T")
_NO_DATA = ".pmd"  # WarpX leaves such a file for ParaView among its datasets
_DATASET_NAME = re.compile(r"(?!\.)(.*?)([0-9]*)(\.(?:bp[45]?|h5|tuff)(?:\.zip)?)")
_FORMAT_NAME = re.compile(r"(?<![A-Za-z])bp[45](?!\d)|\.(h|hdf)5\b")


def _is_pattern(path: str) -> bool:
    """A path that exists is never one."""
    special = _ITERATION.search(path) or re.search(r"[*?]|\[.+\]", path)
    return bool(special) and not _URL.match(path) and not os.path.lexists(path)


def is_series(paths: object) -> bool:
    if isinstance(paths, (str, bytes, os.PathLike)):
        return _is_pattern(os.fsdecode(paths))
    return isinstance(paths, Iterable) and not hasattr(paths, "read")


def anchored(paths: Paths) -> list[str]:
    """As a list that means the same in any working directory."""
    listed = [paths] if isinstance(paths, (str, bytes, os.PathLike)) else paths
    texts = [discreet(os.fsdecode(path)) for path in listed]
    if not texts:
        raise ValueError("the list of datasets is empty")
    return [t if _URL.match(t) or os.path.isabs(t) else os.path.join(os.getcwd(), t) for t in texts]


def _without_noise(path: str) -> str:
    """Leaves out the digits that count nothing: those of a host, a query, or a format's name."""
    url = _URL.match(path)
    return _FORMAT_NAME.sub("", re.sub(r"%[0-9A-Fa-f]{2}", "_", url[1]) if url else path)


def last_number(path: str) -> int | None:
    digits = re.findall(r"[0-9]+", _without_noise(path))
    return int(digits[-1]) if digits else None


def _all_numbers(path: str) -> list[Decimal]:
    return [Decimal(text) for text in re.findall(r"[0-9]+(?:\.[0-9]+)?", _without_noise(path))]


def _expression(part: str) -> re.Pattern[str]:
    """For one name in a pattern. Its group "T" is the first %T."""
    expression = fnmatch.translate(_ITERATION.sub("\0", part))
    expression = expression.replace(".*\0", ".*(?<![0-9])\0")  # the * in *%T takes no digit of it
    for place, width in enumerate(_ITERATION.findall(part)):
        digits = f"[1-9][0-9]{{{width},}}|[0-9]{{{width}}}" if int(width or 0) else "[0-9]+"
        group = "(?P=T)" if place else f"(?P<T>{digits})"
        expression = expression.replace("\0", group, 1)
    return re.compile(expression)


def _names_in(folder: str) -> list[str]:
    """It may be a ZIP file, or lie in one."""
    if os.path.isdir(folder):
        return sorted(os.listdir(folder))
    outer = folder
    while not os.path.lexists(outer):
        outer = os.path.dirname(outer)
    if not os.path.isfile(outer) or not zipfile.is_zipfile(outer):
        return []
    prefix = f"{folder}/"[len(outer) + 1 :]
    with zipfile.ZipFile(outer) as archive:
        below = [name[len(prefix) :] for name in archive.namelist() if name.startswith(prefix)]
    return sorted({name.partition("/")[0] for name in below} - {""})


def _matches(pattern: str) -> list[tuple[str, int | None]]:
    """Each path with its %T. Going name by name leaves a real folder such as `run[1]` as it is."""
    found: list[tuple[str, int | None]] = [("/", None)]
    for part in filter(None, pattern.split("/")):
        folders, found = found, []
        for folder, number in folders:
            path = os.path.join(folder, part)
            if os.path.lexists(path):
                found.append((path, number))
            else:
                expression = _expression(part)
                for name in _names_in(folder):
                    match = expression.match(name)
                    if match and (name[0] != "." or part[0] == ".") and not name.endswith(_NO_DATA):
                        own = match.groupdict().get("T")
                        found.append((os.path.join(folder, name), int(own) if own else number))
    return found


def _by_iteration(pattern: str, found: Sequence[tuple[str, int | None]]) -> list[str]:
    paths: dict[tuple[int, str], str] = {}
    for path, number in found:
        # Only zeros tell such names apart, so that neither can be said to come first.
        key = number or 0, re.sub(r"(?<![0-9])0+(?=[0-9])", "", path)
        if paths.setdefault(key, path) != path:
            raise ValueError(
                f"{pattern}: both {paths[key]} and {path} are number {number}; "
                "give the width, as in %06T"
            )
    return [paths[key] for key in sorted(paths)]


def expand(paths: Sequence[str]) -> list[str]:
    """The datasets that anchored paths and patterns stand for, in numeric order."""
    members: list[str] = []
    for path in paths:
        found = _matches(path) if _is_pattern(path) else [(path, None)]
        if not found:
            raise FileNotFoundError(f"{path}: there is no such dataset, and none matches")
        if len(paths) == 1 and found[0][1] is not None:
            return _by_iteration(path, found)
        members += [member for member, _ in found]
    return sorted(dict.fromkeys(members), key=_all_numbers)


def series_in(path: str) -> str:
    """For a folder of datasets, their pattern. Any other path stays as it is."""
    found = map(_DATASET_NAME.fullmatch, os.listdir(path) if os.path.isdir(path) else ())
    patterns = sorted({name[1] + "%T" * bool(name[2]) + name[3] for name in found if name})
    if len(patterns) > 1:
        raise ValueError(f"{path} holds several series; name one of {', '.join(patterns[:10])}")
    return os.path.join(path, *patterns)


def may_grow(paths: Sequence[str]) -> bool:
    return any(map(_is_pattern, paths))
