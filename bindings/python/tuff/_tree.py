"""The flat names of a step or a dataset as nested groups."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ._attributes import SIZES, Attributes
from ._library import LATEST, lib
from ._names import look_up, plural
from ._pin import Pin
from ._records import find_variable

_Array = TypeVar("_Array")


class Source(NamedTuple):
    """What a tree shows."""

    path: str
    step: int | None
    """None for all steps."""
    attrs: Attributes
    """All, by their full names."""
    find: Callable[[str], Any]
    """Gives an array by its full name."""
    absent: Callable[[], set[str]]
    """Variables of other steps. Their attributes outlast them, and must not make them groups."""

    @property
    def scope(self) -> str:
        return "all steps" if self.step is None else f"step {self.step}"


class _OwnAttributes(Attributes):
    """Those of one group, whether or not their full names start with a slash."""

    def __init__(self, everything: Attributes, full_names: dict[str, str]) -> None:
        super().__init__(everything._pin, None)
        self._everything = everything
        self._full_names = full_names

    def _names(self) -> list[str]:
        return sorted(self._full_names)

    def __getitem__(self, name: str) -> Any:
        return self._everything._read(self._full_names[name])


class Tree(Mapping[str, Any]):
    """A group as h5py has it: its keys are the arrays and groups directly in it."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, source: Source, parent: Tree | None = None, leaf: str = "") -> None:
        self.parent: Tree = self if parent is None else parent
        self.name: str = f"{parent.name.rstrip('/')}/{leaf}" if parent is not None else "/"
        self._source = source
        self._root: Tree = self if parent is None else parent._root
        self._children: dict[str, Tree] = {}
        self._attributes: dict[str, str] = {}
        self._stored: str | None = None  # the name of the variable that is here instead
        self._has_variables = False
        self._is_complete = False

    def _grown(self, path: str) -> Tree:
        node = self
        for leaf in filter(None, path.split("/")):
            if leaf not in node._children:
                node._children.setdefault(leaf, Tree(self._source, node, leaf))  # threads may race
            node = node._children[leaf]
        return node

    def _complete(self) -> None:
        """Adds the attributes, and the groups that have nothing else. The way to a variable does
        without, since a step has the attributes of all steps before it."""
        root = self._root
        if root._is_complete:
            return
        absent = self._source.absent()
        for name in self._source.attrs:
            owner, _, leaf = name.rpartition("/")
            if owner not in absent:
                root._grown(owner)._attributes[leaf] = name
        root._is_complete = True

    def _at(self, path: str) -> Tree:
        if not isinstance(path, str):
            raise TypeError(f"{self.name!r} is a group, whose index is a name and not {path!r}")
        node = self._root if path.startswith("/") else self
        for leaf in path.split("/"):
            if leaf not in node._children and leaf not in ("", "."):
                self._complete()
            if not path or not (leaf in node._children or leaf in ("", ".")):
                where = f"{self._source.path}: {self._source.scope}"
                raise KeyError(f"{where}: nothing is named {path!r} in {self.name!r}")
            node = node._children.get(leaf, node)
        return node

    def _has_variables_in(self, path: str) -> bool:
        node = self
        for leaf in filter(None, path.split("/")):
            if leaf not in node._children:
                return False
            node = node._children[leaf]
        return node._has_variables

    def _content(self) -> Any:
        with contextlib.suppress(KeyError):
            if self._stored:
                return self._source.find(self._stored)
            # A structured array, or an empty one of strings, is known only by an attribute.
            if self._source.step is not None and self is not self._root:
                return look_up(self.name, self._source.find)
        return self

    def __getitem__(self, path: str) -> Any:
        """A path may go through several groups, and starts at the top if it begins with a slash."""
        return self._at(path)._content()

    def __iter__(self) -> Iterator[str]:
        self._complete()
        return iter(sorted(self._children))

    def __len__(self) -> int:
        self._complete()
        return len(self._children)

    def __bool__(self) -> bool:
        return True

    @property
    def attrs(self) -> Attributes:
        """The group's own."""
        self._complete()
        return _OwnAttributes(self._source.attrs, self._attributes)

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
        return f"<tuff.Tree {self.name!r}, {self._source.scope}: {plural(len(self), 'member')}>"


class _Flat(Mapping[str, _Array]):
    """Variables by their full names. An index, unlike `in` and `get`, also finds a group."""

    # Comparing as mappings would look up every variable.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @abc.abstractmethod
    def _variable(self, name: str) -> _Array: ...

    @property
    @abc.abstractmethod
    def tree(self) -> Tree: ...

    def __getitem__(self, name: str) -> _Array | Any:
        """A variable, or else the Tree of a group that has variables."""
        try:
            return self._variable(name)
        except KeyError:
            # Programs know openPMD's constants, which are only attributes, by this error.
            if not name or not (tree := self.tree)._has_variables_in(name):
                raise
        return tree[f"./{name}"]

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self._variable(key)
        except KeyError:
            return default

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None

    def visititems(self, function: Callable[[str, Any], Any]) -> Any:
        """As Tree.visititems."""
        return self.tree.visititems(function)


def tree_of(source: Source, variables: Iterable[str]) -> Tree:
    root = Tree(source)
    for name in variables:
        node = root._grown(name)
        node._stored = name
        while not node.parent._has_variables:
            node = node.parent
            node._has_variables = True
    return root


def _absent_from(pin: Pin) -> set[str]:
    own = pin.strings(lib.tuff_list_variables, pin.step)
    return set(pin.strings(lib.tuff_list_variables, LATEST)).difference(own)


def tree_of_step(pin: Pin) -> Tree:
    find, absent = partial(find_variable, pin, mark=SIZES), partial(_absent_from, pin)
    source = Source(pin.handle.path, pin.number, Attributes(pin, None), find, absent)
    return tree_of(source, pin.strings(lib.tuff_list_variables, pin.step))
