"""Times opening a series of WarpX in xarray, beside openPMD-viewer. `./run bench-series` starts it.

Each side runs in a new process, in its own environment, and its imports are not timed.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

INPUT = Path(__file__).resolve().parents[1] / "tests/interop/wakefield.in"
SETTINGS = [
    *("geometry.dims=2", "geometry.prob_lo=-8e-6 -8e-6", "geometry.prob_hi=8e-6 0"),
    *("amr.n_cell=16 16", "boundary.field_lo=periodic pec", "boundary.field_hi=periodic pec"),
    *("diag.intervals=1", "diag.fields_to_plot=Ex Ey Ez rho", "diag.species=electrons"),
]
# Each prints the seconds to open, those for a probe in one iteration, and the times and cells.
XARRAY = """
import json, sys, time, dask.array, xarray as xr, tuff._xarray
xr.backends.list_engines()
start = time.perf_counter()
ds = xr.open_dataset(sys.argv[1], engine="tuff", openpmd=True)
opened = time.perf_counter()
probe = ds["E/y"][:, 8, 8]
times, cells = probe.time.values.tolist(), probe.values.tolist()
print(json.dumps([opened - start, (time.perf_counter() - opened) / len(cells), times, cells]))
"""
# It would take an hour for the probe of a variable-based series, so it stops after five seconds.
VIEWER = """
import json, sys, time, openpmd_viewer
start = time.perf_counter()
series = openpmd_viewer.OpenPMDTimeSeries(sys.argv[1], sys.argv[3] == "True", sys.argv[2])
opened, cells = time.perf_counter(), []
for n in series.iterations[::-1]:
    cells.insert(0, series.get_field("E", "y", iteration=n)[0][8, 8])
    if (seconds := time.perf_counter() - opened) > 5:
        break
print(json.dumps([opened - start, seconds / len(cells), series.t.tolist(), cells]))
"""
HEADINGS = [
    *("Series", "Open: tuff (s)", "viewer (s)", "ratio", "viewer without checks (s)", "ratio"),
    *("Probe: tuff (ms an iteration)", "viewer", "ratio"),
]
# The encoding and WarpX's back end. tuff reads HDF5 after a conversion, which is not timed.
CASES = {
    "file-based BP5": ("f", "bp5"),
    "variable-based BP5": ("v", "bp5"),
    "group-based HDF5": ("g", "h5"),
}


class Result(NamedTuple):
    opening: float
    probe: float
    times: list[float]
    cells: list[float]


def output_of(folder: Path, *command: object) -> str:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    words = [str(word) for word in command]
    return subprocess.check_output(words, cwd=folder, env=environment, text=True)


def measure(peers: Path, encoding: str, backend: str, count: int, folder: Path) -> list[float]:
    how = f"diag.openpmd_encoding={encoding}", f"diag.openpmd_backend={backend}"
    output_of(folder, peers / "bin/warpx.2d", INPUT, *SETTINGS, *how, f"max_step={count - 1}")
    path = f"diags/diag/openpmd{'_%T' * (encoding == 'f')}.{backend}"
    if backend == "h5":
        output_of(folder, "tuff", "convert", "-o", "sync=none", path, "series.tuff")
        path = "series.tuff"
    reader = "h5py" if backend == "h5" else "openpmd-api"
    viewer = peers / "bin/python", "-s", "-c", VIEWER, "diags/diag", reader
    commands = [(sys.executable, "-c", XARRAY, path), (*viewer, True), (*viewer, False)]
    ours, checked, unchecked = (
        Result(*json.loads(output_of(folder, *command).splitlines()[-1])) for command in commands
    )
    for theirs in (checked, unchecked):
        cells = ours.cells[-len(theirs.cells) :]
        if len(ours.times) != count or (ours.times, cells) != (theirs.times, theirs.cells):
            sys.exit(f"{path}: tuff and the viewer have read different things")
    return [
        *(ours.opening, checked.opening, ours.opening / checked.opening),
        *(unchecked.opening, ours.opening / unchecked.opening),
        *(1e3 * ours.probe, 1e3 * checked.probe, ours.probe / checked.probe),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench-series", description=__doc__)
    parser.add_argument("peers", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--iterations", type=int, default=1000)
    parser.add_argument("--case", choices=CASES, action="append", help="by default all")
    arguments = parser.parse_args()
    peers = arguments.peers.absolute()
    print(f"| {' | '.join(HEADINGS)} |\n|---|{'--:|' * len(HEADINGS[1:])}")
    for name in arguments.case or CASES:
        with tempfile.TemporaryDirectory() as folder:
            row = measure(peers, *CASES[name], arguments.iterations, Path(folder))
        print(f"| {name} | {' | '.join(f'{figure:.3g}' for figure in row)} |", flush=True)


if __name__ == "__main__":
    main()
