"""Holds xarray's view with openpmd=True against openPMD-viewer, on the output of WarpX.

`./run interop` starts it, in the Python that has tuff.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

HERE = Path(__file__).parent
THETA = 0.7  # as in viewer_answers.py


def box(dims, low, high, cells, across):
    return [
        f"geometry.dims={dims}",
        f"geometry.prob_lo={low} -8e-6",
        f"geometry.prob_hi={high} 0",
        f"amr.n_cell={cells} 32",
        f"boundary.field_lo={across[0]} pec",
        f"boundary.field_hi={across[1]} pec",
    ]


PLANE = box(2, "-8e-6", "8e-6", 16, ["periodic"] * 2)
PATCH = ["amr.max_level=1", "warpx.fine_tag_lo=-2e-6 -6e-6", "warpx.fine_tag_hi=2e-6 -2e-6"]
GEOMETRIES = {
    "2-D": ("2d", PLANE),
    "2-D, refined": ("2d", [*PLANE, *PATCH]),
    "3-D": ("3d", box(3, "-8e-6 -6e-6", "8e-6 6e-6", "16 8", ["periodic periodic"] * 2)),
    "RZ": ("rz", [*box("RZ", 0, "8e-6", 16, ["none", "pec"]), "warpx.n_rz_azimuthal_modes=3"]),
}
# The encoding, WarpX's back end, and how tuff gets at an HDF5 file.
STORAGES = {
    "file-based BP5": ("f", "bp5", None),
    "group-based BP4": ("g", "bp4", None),
    "variable-based BP5": ("v", "bp5", None),
    "file-based HDF5, converted": ("f", "h5", "convert"),
    "group-based HDF5, through the connector": ("g", "h5", "connector"),
}
COLUMNS = {
    **{axis: f"position/{axis}" for axis in "xyz"},
    **{f"u{axis}": f"momentum/{axis}" for axis in "xyz"},
    "w": "weighting",
}


def run(*command, **variables):
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "LD_LIBRARY_PATH": "", **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-2000:]


def half_plane(field, mode):
    """A mode's part of the field at THETA, from its real and imaginary coefficients."""
    own = field.isel(mode=field.mode_number.values == mode)
    weights = np.where(own.mode_part == "real", np.cos(mode * THETA), np.sin(mode * THETA))
    return sum(weight * own.isel(mode=n) for n, weight in enumerate(weights))


def compare_mesh(field, what, detail, want):
    dims = [dim for dim in field.dims if dim != "mode"]
    places = {field[dim].long_name: field[dim].values for dim in dims}
    if what == "labels":
        assert list(places) == want.tolist()
    elif what == "time":
        assert field.time == want
    elif what == "axis":  # the viewer mirrors r
        got = places[detail]
        assert want.size == got.size * (2 if detail == "r" else 1)
        assert_allclose(got, want[-got.size :], rtol=0, atol=1e-12 * (got[1] - got[0]))
    elif detail:
        above = np.split(want, 2, axis=dims.index("r"))[1]
        assert_array_equal(half_plane(field, int(detail)).values, above, strict=True)
    else:
        assert_array_equal(field.values, want, strict=True)


def compare_column(table, name, want, c):
    got = table[COLUMNS.get(name, name)].values
    if name in ("ux", "uy", "uz"):
        got = got * (1 / (table["mass"].values * c))
    assert_array_equal(got, want, strict=True)


def compare(paths, answers, unwritten):
    """Returns the number of arrays. unwritten is what the viewer has outside refined patches."""

    def view(**arguments):
        return xr.open_dataset(paths, engine="tuff", openpmd=True, **arguments)

    ds, tables, seen = view(), {}, set()
    assert_array_equal(ds.iteration, answers["iterations"])
    assert_array_equal(ds.time, answers["times"])
    assert ds.z.dims == ("iteration", "z"), "the window does not move"
    keys = [key for key in answers if " " in key]
    for key in keys:
        n, what, name, detail = key.split(" ")
        try:
            if what == "column":
                if (n, name) not in tables:
                    tables[n, name] = view(group=name, iteration=int(n))
                compare_column(tables[n, name], detail, answers[key], answers["c"])
                seen.add((n, name, COLUMNS.get(detail, detail)))
            else:
                field = ds[name].sel(iteration=int(n))
                field = field.fillna(unwritten) if "_lvl" in name else field
                compare_mesh(field, what, detail, answers[key])
                seen.add(name)
        except AssertionError as error:
            raise AssertionError(f"{key}: {error}") from error
    assert seen == {*ds, *((*key, column) for key, table in tables.items() for column in table)}
    assert {name for _, name in tables} == set(ds.species)
    assert {bool(table.sizes["particle"]) for table in tables.values()} == {False, True}
    return len(keys)


def check(arguments, geometry, storage, scratch):
    (program, settings), (encoding, backend, route) = geometry, storage
    warpx = [arguments.peers / f"bin/warpx.{program}", HERE / "wakefield.in", *settings]
    warpx += [f"diag.openpmd_encoding={encoding}", f"diag.openpmd_backend={backend}"]
    fields = "Er Et Ez Bt jz rho" if program == "rz" else "Ex Ey Bx jz rho"
    warpx += [f"diag.fields_to_plot={fields}"]
    native, folder = scratch / "native", scratch / ("tuff" if route else "native")
    run(*warpx, f"diag.file_prefix={native}")
    if route == "convert":
        folder.mkdir()
        for path in native.glob("*.h5"):
            run("tuff", "convert", path, folder / f"{path.stem}.tuff")
    elif route == "connector":
        plugin = {"HDF5_PLUGIN_PATH": str(arguments.plugin), "HDF5_VOL_CONNECTOR": "tuff"}
        run(*warpx, f"diag.file_prefix={folder}", **plugin)
    viewer = [arguments.peers / "bin/python", "-B", "-s", HERE / "viewer_answers.py", native]
    run(*viewer, "h5py" if route else "openpmd-api", scratch / "answers.npz")
    with np.load(scratch / "answers.npz") as answers:
        suffix = "tuff" if route == "convert" else backend
        path = folder / f"openpmd{'_%T' * (encoding == 'f')}.{suffix}"
        return compare(path, answers, unwritten=0.0 if route else np.nan)


def check_staggering(arguments, scratch):
    python, folder = [arguments.peers / "bin/python", "-B", "-s"], scratch / "native"
    run(*python, HERE / "yee.py", folder / "yee_%T.bp")
    run(*python, HERE / "viewer_answers.py", folder, "openpmd-api", scratch / "answers.npz")
    ds = xr.open_dataset(folder, engine="tuff", openpmd=True)
    assert len({field.dims for field in ds.values()}) == 6, "components share a grid"
    with np.load(scratch / "answers.npz") as answers:
        keys = [key for key in answers if " " in key]
        for key in keys:
            n, what, name, detail = key.split(" ")
            compare_mesh(ds[name].sel(iteration=int(n)), what, detail, answers[key])
    assert {key.split(" ")[2] for key in keys} == set(ds)
    return len(keys)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the environment with WarpX and openPMD-viewer")
    parser.add_argument("plugin", type=Path, help="the folder of the connector for its HDF5")
    arguments = parser.parse_args()
    arguments.peers, arguments.plugin = arguments.peers.absolute(), arguments.plugin.absolute()
    checks = {
        f"{shape}, {kind}": partial(check, arguments, geometry, storage)
        for shape, geometry in GEOMETRIES.items()
        for kind, storage in STORAGES.items()
    }
    checks["a Yee grid from openPMD-api"] = partial(check_staggering, arguments)
    failures = 0
    for title, count_arrays in checks.items():
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)  # WarpX leaves files where it runs
            try:
                result = f"{count_arrays(Path(scratch))} arrays agree"
            except (AssertionError, LookupError, ValueError, OSError) as error:
                result, failures = f"FAILED: {type(error).__name__}: {error}", failures + 1
            os.chdir(HERE)
        print(f"xarray and openPMD-viewer on {title}: {result}", flush=True)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
