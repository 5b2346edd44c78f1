"""A step's flat names as nested groups."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._attributes import SIZES, Attributes
from ._library import LATEST, lib
from ._names import plural
from ._pin import Pin
from ._records import find_variable
from ._strings import PYTHON_TYPE


class _OwnAttributes(Attributes):
    """Those of one group, whether or not their full names start with a slash."""

    def __init__(self, pin: Pin, full_names: dict[str, str]) -> None:
        super().__init__(pin, None)
        self._full_names = full_names

    def _names(self) -> list[str]:
        return sorted(self._full_names)

    def __getitem__(self, name: str) -> Any:
        return self._read(self._full_names[name])


class Tree(Mapping[str, Any]):
    """A group as h5py has it: its keys are the arrays and groups directly in it."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, pin: Pin, parent: Tree | None = None, leaf: str = "") -> None:
        self.parent: Tree = self if parent is None else parent
        self.name: str = f"{parent.name.rstrip('/')}/{leaf}" if parent is not None else "/"
        self._pin = pin
        self._children: dict[str, Tree] = {}
        self._attributes: dict[str, str] = {}
        self._stored: str | None = None  # the name of the array that may be here instead

    def _grown(self, path: str) -> Tree:
        node = self
        for leaf in filter(None, path.split("/")):
            if leaf not in node._children:
                node._children[leaf] = Tree(self._pin, node, leaf)
            node = node._children[leaf]
        return node

    def _at(self, path: str) -> Tree:
        if not isinstance(path, str):
            raise TypeError(f"a name is a string, not {type(path).__name__}")
        node = self
        while path.startswith("/") and node.parent is not node:
            node = node.parent
        for leaf in path.split("/"):
            if not path or not (leaf in node._children or leaf in ("", ".")):
                where = f"{self._pin.handle.path}: step {self._pin.number}"
                raise KeyError(f"{where}: nothing is named {path!r} in {self.name!r}")
            node = node._children.get(leaf, node)
        return node

    def _content(self) -> Any:
        try:
            return find_variable(self._pin, self._stored, SIZES) if self._stored else self
        except KeyError:
            return self

    def __getitem__(self, path: str) -> Any:
        """A path may go through several groups, and starts at the top if it begins with a slash."""
        return self._at(path)._content()

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._children))

    def __len__(self) -> int:
        return len(self._children)

    def __bool__(self) -> bool:
        return True

    @property
    def attrs(self) -> Attributes:
        """The group's own."""
        return _OwnAttributes(self._pin, self._attributes)

    def visititems(self, function: Callable[[str, Any], Any]) -> Any:
        """Calls function(path, item) for all arrays and groups below, each group before its
        content. The first result other than None ends the walk, and is returned."""
        waiting = [(leaf, self._children[leaf]) for leaf in sorted(self, reverse=True)]
        while waiting:
            path, node = waiting.pop()
            if (result := function(path, node._content())) is not None:
                return result
            waiting += [(f"{path}/{n}", node._children[n]) for n in sorted(node, reverse=True)]
        return None

    def visit(self, function: Callable[[str], Any]) -> Any:
        """As visititems, with function(path)."""
        return self.visititems(lambda path, _: function(path))

    def __repr__(self) -> str:
        members = plural(len(self), "member")
        return f"<tuff.Tree {self.name!r}, step {self._pin.number}: {members}>"


def tree_of(pin: Pin, group: str) -> Tree:
    root = Tree(pin)
    names = pin.strings(lib.tuff_list_variables, pin.step)
    for name in names:
        root._grown(name)._stored = name
    # A variable's attributes outlast it, and must not turn it into a group in later steps.
    absent = set(pin.strings(lib.tuff_list_variables, LATEST)).difference(names)
    for name in Attributes(pin, None):
        owner, _, leaf = name.rpartition("/")
        if owner not in absent:
            node = root._grown(owner)
            node._attributes[leaf] = name
            if leaf in (SIZES, PYTHON_TYPE):
                node._stored = node._stored or owner
    return root._grown(group)
