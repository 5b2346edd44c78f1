"""Times choosing particles by value, beside openPMD-viewer. `./run bench-select` starts it.

One species is written as openPMD, once by tuff and once by h5py, both uncompressed. The two sides
then answer the same question in turns, in one process and from the page cache, and their answers
are compared. tuff's time includes opening the dataset; the viewer's series is opened beforehand.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped]
import numpy as np
from openpmd_viewer import OpenPMDTimeSeries  # type: ignore[import-not-found]

import tuff

MASS, LIGHT_SPEED = 9.109e-31, 299792458
SPECIES = "/data/0/particles/electrons"
# The viewer's names. It gives momenta in units of m c.
COLUMNS = {axis: f"position/{axis}" for axis in "xyz"} | {"w": "weighting"}
COLUMNS |= {f"u{axis}": f"momentum/{axis}" for axis in "xyz"}
# The bounds of the viewer's columns. Those particles that are fast along z lie together.
CASES: dict[str, dict[str, tuple[float, float]]] = {
    "1%, together": {"uz": (10, 20)},
    "0.01%, scattered": {"ux": (0.5, 0.5001)},
    "1%, scattered": {"ux": (0.5, 0.51)},
    "1%, scattered, two conditions": {"ux": (0.5, 0.6), "uy": (0.5, 0.6)},
    "50%, scattered": {"ux": (0.25, 0.75)},
    "99%, scattered": {"ux": (0.005, 0.995)},
}


def unit_of(name: str) -> float:
    return MASS * LIGHT_SPEED if name.startswith("u") else 1.0


def attributes(count: int) -> dict[str, dict[str, Any]]:
    """By their owners."""
    root = {"openPMD": "1.1.0", "basePath": "/data/%T/", "particlesPath": "particles/"}
    found: dict[str, dict[str, Any]] = {
        "/": {**root, "openPMDextension": np.uint32(0), "iterationEncoding": "groupBased"},
        "/data/0": {"time": 0.0, "dt": 1.0, "timeUnitSI": 1.0},
    }
    found |= {f"{SPECIES}/{name}": {"unitSI": 1.0} for name in COLUMNS.values()}
    for name, value in {"mass": MASS, **{f"positionOffset/{axis}": 0.0 for axis in "xyz"}}.items():
        found[f"{SPECIES}/{name}"] = {
            "value": value,
            "shape": np.array([count], "u8"),
            "unitSI": 1.0,
        }
    return found


def write(folder: Path, count: int, blocks: int) -> None:
    random = np.random.default_rng(0)
    with tuff.open(folder / "a.tuff", "w") as f, h5py.File(folder / "a.h5", "w") as h5:
        for name, stored in COLUMNS.items():
            values = random.random(count)
            if name == "uz":
                values[count // 3 : count // 3 + count // 100] += 15
            h5[f"{SPECIES}/{stored}"] = values = values * unit_of(name)
            for block in np.array_split(values, blocks):
                f.define_joined(f"{SPECIES}/{stored}", values.dtype).put(block)
        for owner, attrs in attributes(count).items():
            node = h5[owner] if owner in h5 else h5.create_group(owner)
            for key, value in attrs.items():
                f.attrs[f"{owner.rstrip('/')}/{key}"] = value
                node.attrs[key] = np.bytes_(value) if isinstance(value, str) else value


def measure(
    folder: Path, bounds: dict[str, tuple[float, float]], names: list[str], repeats: int
) -> str:
    series = OpenPMDTimeSeries(str(folder / "a.h5"), backend="h5py")
    where = {COLUMNS[n]: (low * unit_of(n), high * unit_of(n)) for n, (low, high) in bounds.items()}
    rounds = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        with tuff.open(folder / "a.tuff") as f:
            ours = f.step(0).select(SPECIES, where, [COLUMNS[n] for n in names], openpmd=True)
        between = time.perf_counter()
        theirs = series.get_particle(names, "electrons", select=bounds, iteration=0)
        rounds.append((between - began, time.perf_counter() - between))
        for name, own, other in zip(names, ours.values(), theirs):
            if own.shape != other.shape or not np.allclose(own / unit_of(name), other, 1e-14, 0):
                sys.exit(f"the two chose different values of {name}")
        rows = len(other)
        del ours, theirs, own, other
    mine, viewer = (1e3 * statistics.median(times) for times in zip(*rounds[1:]))
    return f"{rows} | {mine:.1f} | {viewer:.1f} | {viewer / mine:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench-select", description=__doc__)
    parser.add_argument("--particles", type=int, default=10_000_000, help="default 10,000,000")
    parser.add_argument("--blocks", type=int, default=64, help="of each column; default 64")
    parser.add_argument("--repeats", type=int, default=5, help="the median counts; default 5")
    arguments = parser.parse_args()
    if min(arguments.particles, arguments.blocks, arguments.repeats) < 1:
        parser.error("all numbers start at 1")
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), arguments.particles, arguments.blocks)
        print("| Matches | Columns | Rows | tuff (ms) | viewer (ms) | Times as fast |")
        print("|---|---|---|---|---|---|")
        for case, bounds in CASES.items():
            for names in (["w"], list(COLUMNS)):
                row = measure(Path(folder), bounds, names, arguments.repeats)
                print(f"| {case} | {len(names)} | {row} |", flush=True)


if __name__ == "__main__":
    main()
