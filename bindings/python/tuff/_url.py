"""URLs in place of paths."""

from __future__ import annotations

import re

_SCHEME = re.compile(r"(?:https?|s3)://", re.IGNORECASE)


class Url(str):
    """Formatted or in a repr, it lacks its password and its query, which may be a signature."""

    def _shown(self) -> str:
        return re.sub(r"(?<=://)[^/]*@|\?.*", "", self)

    def __format__(self, spec: str) -> str:
        return format(self._shown(), spec)

    def __repr__(self) -> str:
        return repr(self._shown())


def is_url(path: str) -> bool:
    return bool(_SCHEME.match(path))


def discreet(path: str) -> str:
    """The same path, but fit for messages."""
    return Url(path) if is_url(path) else path
