"""The command `tuff plot`."""

from __future__ import annotations

import argparse
import importlib.util
import re
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._joined import open_reader
from .._openpmd import Iterations
from .._reader import Reader
from .._series import Series
from .._step import Step
from .._variable import Variable
from .openpmd import record_in, series_at
from .text import printable

_NOTES = """\
By default an array is drawn as a line, or as a slice through the middle of
its leading dimensions, and a single value as its history. A history shows
the minimum and maximum in each step, or what --index leaves: a cell or a line.

  tuff plot run.tuff E/x --step -1 --index '8,:,:' -o slice.png
  tuff plot 'diags/openpmd_%T.bp' E/y --iteration 100
"""


def parse_index(text: str) -> tuple[Any, ...]:
    """As between NumPy's brackets."""

    def parse(item: str) -> Any:
        if item.strip() == "...":
            return ...
        if item.count(":") in (1, 2):
            return slice(*(int(part) if part.strip() else None for part in item.split(":")))
        return int(item)

    try:
        return tuple(map(parse, text.strip().strip("[]").rstrip(", ").split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no index such as '8,:,10:20'") from None


class _PrintPlugin(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        plugin = Path(__file__).parents[1] / "paraview" / "tuff_reader.py"
        sys.stdout.buffer.write(bytes(plugin) + b"\n")
        parser.exit()


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tuff plot",
        description="Draw a variable into a PNG file.",
        epilog=_NOTES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("dataset", metavar="DATASET", nargs="+", help="or a pattern, or several")
    parser.add_argument("variable", metavar="VARIABLE")
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="default: the variable's name and .png")
    add("-s", "--step", type=int, metavar="N", help="default: the variable's last")
    add("--iteration", type=int, metavar="N", help="openPMD's, for a name such as E/y")
    add("-i", "--index", type=parse_index, help="the part to draw, as in NumPy: '8,:,10:20'")
    add("--block", type=int, metavar="N", help="draw one block, as a local array needs")
    add("--history", action="store_true", help="draw it over all its steps")
    add("--blocks", action="store_true", help="draw the decomposition and each rank's load")
    add("--log", action="store_true", help="use a logarithmic scale")
    add("--paraview-plugin", action=_PrintPlugin, nargs=0, help="print the plugin's path, and exit")
    for place, word in reversed(list(enumerate(words[:-1]))):
        if word in ("-i", "--index"):  # argparse would take "-1,:" for an option
            words[place : place + 2] = [f"--index={words[place + 1]}"]
    arguments = parser.parse_intermixed_args(words)
    if arguments.history and (
        arguments.blocks or (arguments.step, arguments.block) != (None, None)
    ):
        parser.error("--history does not go with --step, --block or --blocks")
    if arguments.iteration is not None and (arguments.history or arguments.step is not None):
        parser.error("--iteration does not go with --step or --history")
    if arguments.blocks and arguments.block is not None:
        parser.error("--blocks does not go with --block")
    return arguments


_Found = tuple[Variable, Callable[[], Series], str]
"""The variable to draw, what gives its history, and the word for what its `step` counts."""


def _find_stored(reader: Reader, name: str, number: int | None) -> _Found:
    if number is not None:
        return reader.step(number)._variable(name), lambda: reader[name], "step"
    for step in reversed(reader.steps):
        if name in step and isinstance(variable := step[name], Variable):
            return variable, lambda: reader[name], "step"
    raise KeyError(f"{reader.path}: no step has a variable {name!r}; `tuff ls` lists them")


def _find_record(series: Iterations, arguments: argparse.Namespace) -> _Found | None:
    name, iterations = arguments.variable, series[::-1]
    if arguments.iteration is not None:
        iterations = [series.numbered(arguments.iteration)]
    elif arguments.step is not None:
        iterations = series[arguments.step : arguments.step + 1 or None][:1]

    def history() -> Series:
        records = Series([record for each in series if (record := record_in(each, name))])
        records.name = name
        return records

    found = next(filter(None, (record_in(each, name) for each in iterations)), None)
    return None if found is None else (found, history, "iteration")


def _find(reader: Reader, arguments: argparse.Namespace) -> _Found:
    """A name is that of a variable, or else that of a record in openPMD's iterations."""
    name, step = arguments.variable, arguments.step
    full = name.lstrip("/").startswith("data/")
    series = None if full else series_at(arguments.dataset)
    if series and (found := _find_record(series, arguments)):
        return found
    if arguments.iteration is not None:
        raise KeyError(f"{reader.path}: no iteration {arguments.iteration} with an array {name!r}")
    return _find_stored(reader, name, step)


def draw(words: list[str]) -> tuple[Any, str]:
    """The figure that a command line asks for, and its file's name."""
    arguments = _parse(list(words))
    if importlib.util.find_spec("matplotlib") is None:
        raise ImportError("it needs matplotlib: pip install matplotlib")
    from . import blocks, values

    name, index, paths = arguments.variable, arguments.index, arguments.dataset
    with open_reader(paths if paths[1:] else paths[0]) as reader:
        given = (arguments.step, arguments.iteration) != (None, None)
        variable, history, counter = _find(reader, arguments)
        if arguments.blocks:
            figure = blocks.draw(variable, Step(variable._pin).ranks, index, arguments.log, counter)
        elif variable.dtype.hasobject:
            raise ValueError(f"{name!r} holds strings; `tuff ls -l` shows them")
        elif arguments.history or not (variable.ndim or given):
            figure = values.draw_history(history(), index, arguments.log, counter)
        else:
            figure = values.draw_step(variable, arguments.block, index, arguments.log, counter)
    stem = re.sub(r"[^\w.-]+", "_", name).strip("_.-").encode()[-200:].decode(errors="ignore")
    default = f"{stem or 'plot'}{'_blocks' * arguments.blocks}.png"
    return figure, arguments.output or default


def main(words: list[str] | None = None) -> int:
    if words is None:  # run as a command, which a closed pipe ends quietly
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        words = sys.argv[1:]
    try:
        figure, path = draw(words)
        known = path.rpartition(".")[2].lower() in ("svg", "pdf", "jpg", "jpeg")
        figure.savefig(path, format=None if known else "png")
    except (LookupError, ValueError, OSError, ImportError, NotImplementedError, MemoryError) as e:
        message = e.args[0] if isinstance(e, KeyError) else str(e)
        print(f"tuff plot: {printable(message)}", file=sys.stderr)
        return 1
    print(printable(path))
    return 0
