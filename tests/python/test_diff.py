"""tuff diff on what only HDF5 can hold, and what diff and convert cost."""

import os
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import h5py
import numpy as np
import pytest
from netcdf_files import write_random_file
from support import bytes_read, convert, create, needs_hdf5, output_of

import tuff


def diff(*words):
    done = subprocess.run([os.environ["TUFF"], "diff", *words], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def item(value):
    return lambda f: f.__setitem__("x", value)


def attribute(value):
    return lambda f: f.attrs.create("x", value)


def enum(**members):
    return h5py.enum_dtype(members, "i1")


def zeros(dtype, shape=2):
    return np.zeros(shape, dtype)


def attribute_of(owner, name):
    return lambda f: f[owner].attrs.create(name, 1)


def members_in_a_group(f):
    f["x/a"] = f["x/b"] = zeros("i4")


def nothing(_):
    pass


AB = [("a", "i4"), ("b", "i4")]
LOST, KEPT = 2, 0  # the status against a conversion of the first file
PAIRS = {
    "shape": (attribute(zeros("i4", (2, 3))), attribute(zeros("i4", (3, 2))), KEPT),
    "flat": (attribute(zeros("i4", (2, 3))), attribute(zeros("i4", 6)), KEPT),
    "strings": (attribute(zeros("S2", (2, 1))), attribute(zeros("S2", (1, 2))), KEPT),
    "no cells": (attribute(zeros("i4", (0, 3))), attribute(zeros("i4", (3, 0))), KEPT),
    "enum": (item(zeros(enum(A=0, B=1))), item(zeros(enum(A=1, B=0))), LOST),
    "enum or not": (attribute(zeros(enum(A=0))), attribute(zeros("i1")), LOST),
    "enum member": (item(zeros([("e", enum(A=0))])), item(zeros([("e", enum(B=0))])), LOST),
    "member order": (item(zeros(AB)), item(zeros(AB[::-1])), KEPT),
    "compound or group": (item(zeros(AB)), members_in_a_group, KEPT),
    "null": (item(h5py.Empty("i4")), item(zeros("i4", 0)), KEPT),
    "slash": (attribute_of("/", "g/x"), attribute_of("g", "x"), KEPT),
    "empty group": (lambda f: f.create_group("x"), nothing, LOST),
    "datatype": (item(np.dtype("i4")), item(np.dtype("f4")), LOST),
    "dangling": (item(h5py.SoftLink("/p")), item(h5py.SoftLink("/q")), LOST),
    "group link": (item(h5py.SoftLink("/g")), item(h5py.SoftLink("/h")), LOST),
    "hard link": (lambda f: f.__setitem__("x", f["g"]), nothing, LOST),
}


def write_hdf5(path, add):
    with h5py.File(path, "w") as f:
        f["g/u"] = f["h/u"] = [1]
        add(f)


@needs_hdf5
@pytest.mark.parametrize(("first", "second", "converted"), PAIRS.values(), ids=PAIRS)
def test_what_a_conversion_strips_is_compared_or_named(first, second, converted):
    write_hdf5("a.h5", first)
    write_hdf5("b.h5", second)
    assert diff("a.h5", "a.h5") == (0, "")
    for pair in ("a.h5", "b.h5"), ("b.h5", "a.h5"):
        status, printed = diff(*pair)
        assert (status, printed.count("/x: ")) == (1, 1), printed
    convert("a.h5", "a.tuff")
    status, printed = diff("a.tuff", "a.h5")
    assert (status, "/x: not compared: " in printed) == (converted, converted == LOST), printed


@needs_hdf5
def test_flags_leave_traits_out_as_they_do_values():
    write_hdf5("a.h5", PAIRS["shape"][0])
    write_hdf5("b.h5", PAIRS["shape"][1])
    line = "step 0: attribute /x: shape {2, 3} vs shape {3, 2}\n"
    assert diff("a.h5", "b.h5", "-v", "g") == diff("a.h5", "b.h5", "--atol", "9") == (1, line)
    assert diff("a.h5", "b.h5", "--ignore-attributes") == (0, "")
    write_hdf5("a.h5", PAIRS["enum"][0])
    write_hdf5("b.h5", PAIRS["enum"][1])
    assert diff("a.h5", "b.h5", "--ignore-types") == diff("a.h5", "b.h5", "-x", "x") == (0, "")


@needs_hdf5
@pytest.mark.parametrize("shapes", [((2, 3), (3, 2)), ((0, 2), (0,))])
@pytest.mark.parametrize("flags", [[], ["--ignore-attributes"]])
def test_shapes_of_strings(shapes, flags):
    for path, shape in zip(("a.h5", "b.h5"), shapes):
        write_hdf5(path, item(zeros("S2", shape)))
    assert diff("a.h5", "a.h5", *flags) == (0, "")
    assert diff("a.h5", "b.h5", *flags)[0] == 1


@needs_hdf5
def test_a_cell_that_was_added_outside_the_marked_blocks():
    with create() as f:
        f.define("u", "f8", (1 << 20, 1 << 20)).put([[1]], (0, 0))
    convert("a.tuff", "a.h5")
    assert diff("a.tuff", "a.h5") == (0, "")
    with h5py.File("a.h5", "r+") as f:
        f["u"][9999, 5] = 2
    assert "at [9999, 5]: 0 vs 2" in diff("a.tuff", "a.h5")[1]


@needs_hdf5
@pytest.mark.parametrize("seed", range(3))
def test_netcdf_agrees_with_its_copies(seed):
    write_random_file(Random(seed), "a.nc")
    convert("a.nc", "a.tuff")
    convert("a.tuff", "back.h5")
    assert diff("a.nc", "a.tuff") == diff("a.nc", "back.h5") == (0, "")


def write_cut(path, cells, unit, options=""):
    if path.endswith(".h5"):
        with h5py.File(path, "w") as f:
            f.create_dataset("u", data=cells, chunks=unit)
        return
    with create(path, options) as f:
        u = f.define("u", cells.dtype, cells.shape)
        for index in np.ndindex(*(-(-n // k) for n, k in zip(cells.shape, unit))):
            start = tuple(i * k for i, k in zip(index, unit))
            u.put(cells[tuple(slice(s, s + k) for s, k in zip(start, unit))], start)


@pytest.mark.parametrize(
    ("shape", "unit", "path"),
    [
        ((2048, 40, 40), (2048, 2, 2), "b.tuff"),
        ((1800, 1800), (1800, 3), "b.tuff"),
        pytest.param((3000, 1100), (3000, 10), "b.h5", marks=needs_hdf5),
    ],
)
def test_arrays_that_are_cut_differently_are_read_about_once(shape, unit, path):
    cells = np.arange(np.prod(shape), dtype="f8").reshape(shape)
    write_cut("a.tuff", cells, shape)
    cells[-1, 0] = cells[1, -1] = -1
    write_cut(path, cells, unit)
    wrong = np.argwhere(cells < 0)
    for pair in ("a.tuff", path), (path, "a.tuff"):
        before = bytes_read()
        status, printed = diff(*pair)
        assert bytes_read() - before < 1.5 * 2 * cells.nbytes
        assert status == 1
        assert f"u: {len(wrong)} of {cells.size} values" in printed
        assert f"at {wrong[0].tolist()}" in printed


@pytest.mark.parametrize("seed", range(4))
def test_sparse_arrays_agree_with_numpy(seed):
    random, shape, sides = np.random.default_rng(seed), (300, 200, 100), []
    for path, fill in ("a.tuff", 0), ("b.tuff", seed % 2):
        with create(path) as f:
            u = f.define("u", "i1", shape, fill=fill)
            u.put(np.zeros((1, 2, 3), "i1"), (0, 0, 0))
            for start in random.integers(0, 90, (30, 3)) * (3, 2, 1):
                u.put(random.integers(0, 2, random.integers(1, 9, 3), "i1"), start)
        sides.append(tuff.open(path).step(0)["u"][...])
    differing = sides[0] != sides[1]
    first = [int(i) for i in np.unravel_index(differing.argmax(), shape)]
    counts = f"{differing.sum()} of {differing.size} " * (seed % 2)
    assert f"u: {counts}values differ, by up to 1; at {first}" in diff("a.tuff", "b.tuff")[1]


def read_calls():
    return int(re.search(r"syscr: (\d+)", Path("/proc/self/io").read_text())[1])


def test_a_stack_of_blocks_is_compared_once():
    with create() as f:
        u = f.define("u", "f8", (1 << 20, 1 << 20))
        for _ in range(1000):
            u.put(np.ones((1, 600)), (7, 7))
    before = read_calls()
    assert diff("a.tuff", "a.tuff") == (0, "")
    assert read_calls() - before < 500


@needs_hdf5
def test_a_stack_of_blocks_is_exported_once():
    with create() as f:
        u = f.define("u", "f8", (1000, 1000))
        for number in range(1000):
            u.put(np.full((1, 600), number), (7, 7))
    before = bytes_read()
    assert "a later block covers" in convert("a.tuff", "a.h5")
    assert bytes_read() - before < 2 * 1000 * 600 * 8
    assert Path("a.h5").stat().st_size < 1 << 20
    with h5py.File("a.h5") as f:
        assert f["u"][7, 6:8].tolist() == [0, 999]


def peak_kib(source, target):
    # A child starts with its parent's peak, so a small process starts it.
    report = (
        "import os,sys;print(os.wait4(os.spawnv(os.P_NOWAIT,sys.argv[1],sys.argv[1:]),0)[2][2])"
    )
    command = [os.environ["TUFF"], "convert", "-v", "*", source, target]
    peak = int(output_of(sys.executable, "-S", "-c", report, *command))
    assert Path(target).exists()
    return peak


@needs_hdf5
def test_deep_names_cost_their_length():
    """Where each level has its whole path kept, memory grows with the square of the depth."""

    def peaks(depth):
        with create() as f:
            for top in range(8000 // depth):
                f[f"{top}/{'a/' * depth}x"] = [1]
        return peak_kib("a.tuff", f"{depth}.h5"), peak_kib(f"{depth}.h5", f"{depth}.tuff")

    for deep, shallow in zip(peaks(2000), peaks(200)):
        assert deep < shallow + 8192
