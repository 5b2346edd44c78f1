"""`tuff ls -d` must print what bpls does, but for the differences in docs/reference/ls.md."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from programs import Json, Tuff, bpls, require

FORMATS = {"float32": "%10.3e", "float64": "%.17g", "int32": "%6d", "uint64": "%llx"}
NAMES_A_KIND = 3
MAX_MASKS = 10  # bpls takes one more for the name of its output file


def extents(variable: Json, steps: int) -> list[int]:
    """What -s and -c refer to."""
    shape: list[int] = variable["steps"]["0"]["shape"]
    return [steps, *shape] if steps > 1 else shape


def is_comparable(variable: Json, steps: int) -> bool:
    """bpls numbers steps in its own way, pads a local array's blocks, and refuses a shape that
    changes, or has a 0 in several steps."""
    shapes = [step["shape"] for step in variable["steps"].values()]
    is_steady = shapes == shapes[:1] * steps and (steps == 1 or all(shapes[0]))
    return is_steady and variable["kind"] != "local_array"


def commands(listing: Json) -> Iterator[list[str]]:
    groups: dict[tuple[str, tuple[int, ...]], list[str]] = defaultdict(list)
    for name, variable in listing["variables"].items():
        if is_comparable(variable, listing["steps"]):
            groups[variable["type"], tuple(extents(variable, listing["steps"]))].append(name)
    names = [name for group in groups.values() for name in group[:NAMES_A_KIND]]
    for first in range(0, len(names), MAX_MASKS):
        yield names[first : first + MAX_MASKS]
        yield ["-n", "4", *names[first : first + MAX_MASKS]]
    for kind, pattern in FORMATS.items():
        if typed := [group[0] for (other, _), group in groups.items() if other == kind]:
            yield ["-f", pattern, "-n", "3", *typed[:MAX_MASKS]]
    for shape, name in {shape: group[0] for (_, shape), group in groups.items()}.items():
        if shape and all(shape):
            start = ",".join(str(n // 3) for n in shape)
            count = ",".join(str(min(5, n - n // 3)) for n in shape)
            yield ["-s", start, "-c", count, "-n", "2", name]
            yield ["-s", ",".join("-1" for _ in shape), name]
            yield ["-c", ",".join(str(-2 if n > 1 else -1) for n in shape), name]


def check_dumps(tuff: Tuff, dataset: Path) -> int:
    """Returns the number of commands."""
    todo = list(commands(tuff.listing(dataset)))
    for arguments in todo:
        want = bpls("-d", dataset, *arguments).replace("\0", r"\x00").splitlines()
        got = tuff.run("ls", "-d", dataset, *arguments).splitlines()
        if got != want:
            lines = list(difflib.unified_diff(want, got, "bpls", "tuff ls", n=1, lineterm=""))
            require(False, "\n".join([f"-d {' '.join(arguments)}", *lines[:12]]))
    return len(todo)
