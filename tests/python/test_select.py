"""Choosing rows by value, against comparisons of exact numbers on whole columns."""

import math
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import INTEGERS, ROOT, assert_same, bytes_read, create, extremes

import tuff
from tuff import _select


def table(options="", **columns):
    with create(options=options) as f:
        for name, values in columns.items():
            f[f"p/{name}"] = values
    return tuff.open("a.tuff").step(0)


def assert_table(actual, expected, note=""):
    assert list(actual) == list(expected), note
    for name in expected:
        assert_same(actual[name], expected[name], (name, note))


def exact(number):
    if isinstance(number, (np.integer, np.bool_)):
        return int(number)
    return (
        float(number) if number in (math.inf, -math.inf) else Fraction(*number.as_integer_ratio())
    )


def edge_values(dtype):
    if dtype in INTEGERS:
        near = [n for n in (2**53, 2**53 + 1, 2**53 + 2) if n < np.iinfo(dtype).max]
        return np.array(extremes(dtype) + near, dtype)
    if dtype == "bool":
        return np.array([True, False])
    info = np.finfo(dtype)
    middle = np.array([0, 1, info.tiny, info.dtype.type(1) / 10], dtype)
    near = [np.nextafter(middle, info.dtype.type(side)) for side in (-2, 2)]
    values = np.concatenate([middle, *near, np.array([info.max, np.inf, np.nan], dtype)])
    return np.concatenate([values, -values])


BOUNDS = [
    *(0, -0.0, 1, -1, 0.5, -0.5, 0.1, np.float32(0.1), Fraction(1, 10), Decimal("-0.1"), 5e-324),
    *(2**53 + 1, float(2**53), np.int64(2**53 + 1), 2**63 - 1, 2.0**63, 2**64 - 2, -(2**63) + 1),
    *(np.longdouble(1) / 10, 65504.5, 1e300, -(10**400), 10**5000, Fraction(1, 10**5000)),
    *(math.inf, -math.inf),
]


@pytest.mark.parametrize("dtype", [*INTEGERS, "bool", "f2", "f4", "f8", "longdouble"])
def test_bounds_are_exact(dtype):
    values = edge_values(dtype)
    step = table("tile=16", x=values)
    numbers = [None if value != value else exact(value) for value in values]
    for n, bound in enumerate([*BOUNDS, *values[values == values]]):
        for low, high in ((bound, None), (None, bound), (bound, bound)):
            least = -math.inf if low is None else exact(low)
            most = math.inf if high is None else exact(high)
            matches = [x is not None and least <= x <= most for x in numbers]
            assert_same(step.select("p", {"x": (low, high)})["x"], values[matches], n)
    assert_same(step.select("p", {"x": (None, None)})["x"], values[values == values])


def put_in_blocks(f, rng, name, values):
    """With null blocks, and unless it is joined, gaps and blocks that hide others."""
    cuts = np.sort([0, *rng.integers(0, len(values), rng.integers(12)), len(values)])
    options = {"tile": rng.choice([64, 400, 65536]), "operator": rng.choice(["none", "lorenzo"])}
    joined = rng.random() < 0.3
    if joined:
        variable = f.define_joined(name, values.dtype, options=options)
    else:
        variable = f.define(name, values.dtype, len(values), fill=rng.integers(99), options=options)
        variable[100:900] = rng.integers(99)
    for start, stop in zip(cuts, cuts[1:]):
        variable.put([])
        if joined or rng.random() < 0.8:
            variable.put(values[start:stop], None if joined else start)


@pytest.mark.parametrize("seed", range(12))
def test_any_layout_and_several_conditions(seed, monkeypatch):
    rng, length = np.random.default_rng(seed), 3000
    monkeypatch.setattr(_select, "_WINDOW_ROWS", int(rng.choice([170, 1000, 5000])))
    monkeypatch.setattr(_select, "_SKIPPED_BYTES", int(rng.choice([0, 500])))
    wave = 50 + 50 * np.sin(np.arange(length) / 150)
    wave[rng.integers(length, size=50)] = wave[700:900] = np.nan
    with create() as f:
        put_in_blocks(f, rng, "/p/a/noise", rng.integers(100, size=length, dtype="u1"))
        put_in_blocks(f, rng, "/p/sorted", np.arange(length) // 30)
        put_in_blocks(f, rng, "/p/wave", wave.astype("f4"))
    step = tuff.open("a.tuff").step(0)
    whole = {name: variable[:] for name, variable in step.group("p").items()}
    for _ in range(20):
        names = rng.choice(list(whole), rng.integers(4), replace=False).tolist()
        where = {name: sorted(rng.integers(-5, 110, 2).tolist()) for name in names}
        mask = np.ones(length, bool)
        for name, (low, high) in where.items():
            mask &= (whole[name] >= low) & (whole[name] <= high)
        assert_table(step.select("p", where), {n: v[mask] for n, v in whole.items()}, where)
        pieces = [piece["sorted"] for piece in step.select_pieces("p", where, ["sorted"])]
        assert_same(np.concatenate([whole["sorted"][:0], *pieces]), whole["sorted"][mask], where)


def test_columns_and_pandas():
    x, names = np.arange(5.0), np.array(list("abcde"), object)
    step = table(x=x, name=names, z=x * 1j, v=np.c_[x, -x], count=5)
    frame = pd.DataFrame(step.select("p", where={"x": (1, 2)}))
    assert frame.to_dict("list") == {"name": ["b", "c"], "x": [1, 2], "z": [1j, 2j]}
    chosen = step.group("p").select(where={"x": (3, None)}, columns=["v", "name"])
    assert_table(chosen, {"v": np.c_[x, -x][3:], "name": names[3:]})
    assert_table(step.select("/p/", columns="x"), {"x": x})
    for nothing in ((9, None), (2, 1), (1.2, 1.4)):
        assert_table(
            step.select("p", {"x": nothing}, ["x", "v"]), {"x": x[:0], "v": np.c_[x, x][:0]}
        )


def test_what_select_refuses():
    step = table(x=np.arange(5.0), z=np.zeros(5, complex), short=[1], count=5, v=np.zeros((5, 2)))
    for error, text, arguments in [
        (KeyError, "no group", ("q",)),
        (KeyError, "p/y", ("p", {"y": (0, 1)}, ["x"])),
        (ValueError, "'short' has 1", ("p",)),
        (ValueError, "NaN", ("p", {"x": (math.nan, 1)}, ["x"])),
        (TypeError, "real number", ("p", {"x": ("0", 1)}, ["x"])),
        (TypeError, "not a pair", ("p", {"x": 1}, ["x"])),
        (TypeError, "where maps", ("p", ["x"])),
        (TypeError, "'z' is no column of real", ("p", {"z": (0, 1)}, ["x"])),
        (TypeError, "'v' is no column of real", ("p", {"v": (0, 1)}, ["x"])),
        (TypeError, "'count' is no array", ("p", {}, ["count"])),
    ]:
        with pytest.raises(error, match=text):
            step.select_pieces(*arguments)


def test_with_gaps_as_errors_only_a_cell_that_is_needed_raises():
    with create() as f:
        for name, hole in (("x", 3), ("y", 6)):
            variable = f.define(name, "i8", 9)
            variable[:hole], variable[hole + 1 :] = range(hole), range(hole + 1, 9)
        f["odd"] = np.arange(9) % 2
    step = tuff.open("a.tuff", options="gaps=error").step(0)
    assert step.select(where={"x": (0, 9), "odd": (1, 1)})["y"].tolist() == [1, 5, 7]
    with pytest.raises(LookupError, match='"y"'):
        step.select(where={"x": (0, 9)})


def test_it_reads_little_and_holds_little():
    length = 1 << 22
    x, rare = np.arange(length, dtype="f8"), np.zeros(length, "i1")
    rare[:: length // 4], rare[1::500] = 1, 2
    step = table(x=x, y=-x, rare=rare)
    before = bytes_read()
    assert_same(step.select("p", {"x": (1e6, 1.04e6)}, ["y"])["y"], -x[1000000:1040001])
    assert bytes_read() - before < 2 * x.nbytes / 50
    before = bytes_read()
    assert_same(step.select("p", {"rare": (1, 1)}, ["y"])["y"], -x[rare == 1])
    assert bytes_read() - before < rare.nbytes + x.nbytes / 50
    tracemalloc.start()
    total = sum(piece["y"].sum() for piece in step.select_pieces("p", {"x": (1, None)}, ["y"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == -x.sum()
    assert peak < 0.6 * x.nbytes


def constant(f, name, value, length, **more):
    attrs = {"value": value, "shape": np.array([length], "u8"), **more}
    f.attrs.update({f"{name}/{key}": value for key, value in attrs.items()})


@pytest.mark.parametrize("unit", [1e-6, -0.3])
def test_an_openpmd_species(unit):
    rng, length = np.random.default_rng(1), 4000
    inside, cell = rng.random(length, "f4"), np.arange(length, dtype="i4") // 7 + 10**6
    ids = np.arange(length, dtype="u8") + 2**63
    with create(options="tile=64") as f:
        for name, values in (("position/x", inside), ("positionOffset/x", cell)):
            f.put(f"/e/{name}", values).attrs["unitSI"] = unit
        f.put("/e/position/z", cell).attrs["unitSI"] = unit
        constant(f, "/e/positionOffset/z", 0.7, length, unitSI=1e3)
        constant(f, "/e/charge", -1.0, length, unitSI=1.6e-19)
        f.put("/e/id", ids).attrs["unitSI"] = 1.0
        f["/e/particlePatches/numParticles"] = [length]
        constant(f, "/none/position/x", 0.0, 0)
        f.define("/none/id", "u8", 0)
    step = tuff.open("a.tuff").step(0)
    stored = step.select("e", {"position/z": (None, 10**6), "charge": (-1, -1)})
    assert list(stored)[-2:] == ["positionOffset/x", "positionOffset/z"]
    assert (stored["charge"].tolist(), stored["charge"].strides) == ([-1] * 7, (0,))
    assert_same(stored["position/x"], inside[:7])
    si = {"charge": np.full(length, -1.6e-19), "id": ids}
    si["position/x"] = inside.astype("f8") * unit + cell * unit
    si["position/z"] = cell * unit + 0.7 * 1e3
    for name in ("position/x", "position/z"):
        for ends in rng.integers(length - 40, size=10):
            low, high = sorted(si[name][[ends, ends + 30]])
            mask = (si[name] >= low) & (si[name] <= high)
            before = bytes_read()
            found = step.select("e", {name: (low, high)}, openpmd=True)
            assert bytes_read() - before < 2 * ids.nbytes  # mostly the tiles' tables
            assert_table(found, {key: values[mask] for key, values in si.items()})
    assert len(step.select("e", {"charge": (-1, -1)}, openpmd=True)["id"]) == 0
    empty = step.select("none", {"position/x": (0, None)}, openpmd=True)
    assert_table(empty, {"id": ids[:0], "position/x": np.zeros(0)})


def test_a_record_that_is_stored_for_the_whole_macroparticle():
    weights, each = np.array([1, 4, 16, 64], "f4"), np.array([3.0, 2, 1, 0.5])
    with create(options="tile=16") as f:
        f["/e/weighting"], f["/e/momentum/z"] = weights, each * weights**0.5
        for record, power in (("weighting", 1), ("momentum", 0.5)):
            f.attrs.update({f"/e/{record}/macroWeighted": 1, f"/e/{record}/weightingPower": power})
    found = tuff.open("a.tuff").step(0).select("e", {"momentum/z": (1, 2)}, openpmd=True)
    assert_table(found, {"momentum/z": each[1:3], "weighting": np.array([4.0, 16])})


def test_a_species_of_warpx_is_as_xarray_shows_it():
    path = ROOT / "examples/data/wakefield/full/openpmd_000240.bp5"
    view = xr.open_dataset(path, engine="tuff", openpmd=True, group="electrons", iteration=240)
    mask = (view["momentum/z"] >= 0).values & (view["position/x"] <= 1e-6).values
    where = {"momentum/z": (0, None), "position/x": (None, 1e-6)}
    found = tuff.open(path).step(0).select("data/240/particles/electrons", where, openpmd=True)
    assert 0 < mask.sum() < mask.size
    assert_table(found, {name: column.values[mask] for name, column in view.items()})


def test_every_vector_of_adios2s_files():
    compared = 0
    for name in ("empty_v283_bp5", "types_v2121_bp4", "report_v2121_bp4_none"):
        step = tuff.open(ROOT / f"tests/bp/data/{name}.bp").step(0)
        for variable in step.values():
            if variable.ndim != 1 or variable.kind == "local_array" or variable.min() is None:
                continue
            values = variable[:]
            for bound in (np.nanmin(values), np.nanmax(values)) if values.dtype != "S1" else ():
                found = step.select(where={variable.name: (bound, bound)}, columns=variable.name)
                assert_same(found[variable.name], values[values == bound], variable.name)
                compared += 1
    assert compared > 10
