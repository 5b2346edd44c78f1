"""tuff.save: what goes in comes back identical."""

import datetime
import pickle
import tracemalloc

import dask
import dask.array as da
import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import GRID, assert_same, convert, needs_hdf5

import tuff
from tuff._backend import streaming

TIMES = np.array(["1999-12-31T23:59:59.123456789", "NaT", "2200-01-01"], "M8[ns]")


def save(data, mode="w", options=""):
    tuff.save(data, "a.tuff", mode=mode, options=f"sync=none,{options}")


def assert_exact(actual, expected):
    """xarray's own comparison overlooks types and order."""
    xr.testing.assert_identical(actual, expected)
    assert list(actual.data_vars) == list(expected.data_vars)
    assert repr(actual.attrs) == repr(expected.attrs)
    for name, variable in expected.variables.items():
        assert (actual[name].dtype, repr(actual[name].attrs)) == (
            variable.dtype,
            repr(variable.attrs),
        )


def weather(day=1):
    return xr.Dataset(
        {"t": (("y", "x"), GRID + day, {"units": "K"}), "station": ("x", list("abcdeü"))},
        {
            "x": ("x", np.arange(6) / 7, {"long_name": "east"}),
            "height": (("y", "x"), -GRID),
            "time": np.datetime64(f"2026-01-{day:02}", "s"),
        },
        {"title": f"day {day}"},
    )


VALUES = {
    **{name: np.array([1, 0, 1], name) for name in ("?", "i1", "u8", "f2", ">f4", "g", "c16")},
    "NaN": np.array([np.nan, -np.inf, -0.0]),
    **{f"dates in {unit}": TIMES.astype(f"M8[{unit}]") for unit in ("ns", "s")},
    "far dates": np.array(["0001-01-01", "NaT", "9999-12-31"], "M8[us]"),
    "spans": TIMES - TIMES[0],
    "360 days": xr.date_range("0001-02-29", periods=3, calendar="360_day").values,
    "U": np.array(["", "漢 é", "last "]),
    "T": np.array(["", "漢 é", "last "], "T"),
    "S": np.array([b"", b"\xff", b"ab"]),
    "S1": np.array([b"a", b"", b"\xff"]),
    "str": np.array(["", "漢", "b"], object),
    "bytes": np.array([b"", b"\xff", b"b"], object),
    "missing": np.array(["a", None, np.nan], object),
    "records": np.array([(1, "é", (2, 3))] * 3, np.dtype("i1,U2,2f8", align=True)),
}


@pytest.mark.filterwarnings("ignore:The specified chunks separate")  # xarray's choice for cftime
@pytest.mark.parametrize("kind", VALUES)
def test_every_type_in_every_shape(kind):
    values = VALUES[kind]
    dataset = xr.Dataset(
        {
            "line": ("x", values),
            "plane": (("y", "x"), np.stack([values, values[::-1]], dtype=values.dtype)),
            "one": ((), values[:1].reshape(())),
            "none": (("z", "x"), values[:0].reshape(0, 3)),
        }
    )
    if kind not in ("records", "f2", "g", ">f4"):  # pandas has no index for those
        dataset = dataset.assign_coords(x=values)
    save(dataset)
    assert_exact(xr.open_dataset("a.tuff"), dataset)
    part = {"x": [2, 0], "y": 1}
    xr.testing.assert_identical(xr.open_dataset("a.tuff").isel(part), dataset.isel(part))
    tuff.save(xr.open_dataset("a.tuff", chunks={}).chunk(x=2), "b.tuff", options="sync=none")
    xr.testing.assert_identical(xr.open_dataset("b.tuff", chunks={}).compute(), dataset)


ATTRS = {
    **{"text": "é", "empty": "", "int": 1, "float": 0.1, "bool": True, "complex": 1j},
    **{"nan": np.nan, "huge": 10**30, "small": np.int8(3), "NUL": "a\0", "lone": "\ud800"},
    **{"list": [1, 2], "one": ["a"], "tuple": (1.5,), "nothing": [], "mixed": [1, 2.5, "a"]},
    **{"matrix": GRID, "vector": np.ones(1, "f4"), "0-D": np.array(2), "rows": [[1], [2, 3]]},
    **{"words": np.array(["a", "b"]), "word": np.str_(""), "bytes": b"\xff", "none": None},
    **{"nested": {"a": {1: TIMES}, "$tuple": (1, {2})}, "day": datetime.date(2026, 1, 1)},
    **{"dims": "mine", "coordinates": "x", "x/units": 1, "": 1, 7: 7, "list.DIMENSION_SIZES": 1},
    **{"units": "days since 2000-01-01", "scale_factor": 2.0, "_FillValue": 1, "dtype": "bool"},
}


def test_attributes_are_kept_and_not_obeyed():
    attrs = {key: value for key, value in ATTRS.items() if key != "nested"}
    variables = {"x": ("n", [0, 1, 2], attrs), "when": ("n", TIMES, {"units": "mine"})}
    dataset = xr.Dataset(variables, {"label": 1}, attrs)
    save(dataset)
    assert_exact(xr.open_dataset("a.tuff"), dataset)
    stored = tuff.open("a.tuff").step(0)["x"].attrs
    assert_same(stored["matrix"], GRID)
    assert (stored["text"], stored["dims"]) == ("é", ["n"])
    save(xr.Dataset(attrs=ATTRS))
    assert repr(xr.open_dataset("a.tuff").attrs) == repr(ATTRS)


def test_decoders_that_are_asked_for():
    packed = ("n", [0, 1, 2], {"scale_factor": 0.5})
    save(xr.Dataset({"packed": packed, "when": ("n", TIMES), "span": ("n", TIMES - TIMES[0])}))
    assert xr.open_dataset("a.tuff", mask_and_scale=True).packed.values.tolist() == [0, 0.5, 1]
    raw = xr.open_dataset("a.tuff", decode_times=False, drop_variables="packed")
    assert {name: raw[name].dtype.name for name in raw} == {"when": "int64", "span": "int64"}
    assert_same(xr.decode_cf(raw).when.values, TIMES)
    assert_same(xr.decode_cf(raw).span.values, TIMES - TIMES[0])


def test_odd_names():
    names = ["E/x", "/E/x", "", "a b", "__xarray__", "p/f0", 1, "1", ("a", 2), "step"]
    variables = {name: (["a b", 5], GRID + n) for n, name in enumerate(names)}
    dataset = xr.Dataset({**variables, "p": ("c/d", np.ones(2, "i1,f4"))})
    save(dataset)
    assert_exact(xr.open_dataset("a.tuff"), dataset)


def test_indexes_and_data_arrays():
    stacked = weather().assign_coords(y=list("abcdefgh")).stack(cell=["y", "x"])
    labelled = weather().set_coords("station").set_xindex("station")
    frame = pd.DataFrame({"name": ["a", None], "n": [1, 2]}, pd.Index(["p", "q"], name="key"))
    for dataset in (
        stacked,
        weather().stack(cell=["x"]),
        labelled,
        frame.to_xarray(),
        xr.Dataset(),
    ):
        save(dataset)
        xr.testing.assert_identical(xr.open_dataset("a.tuff"), dataset)
        assert set(xr.open_dataset("a.tuff").xindexes) == set(dataset.xindexes)
    for array in (weather().t, weather().t.rename(None), weather().x):
        save(array)
        xr.testing.assert_identical(xr.open_dataarray("a.tuff"), array)


def test_the_types_of_pandas():
    times = pd.date_range("2026-03-28", periods=3, tz="Europe/Oslo")
    columns = {
        "zoned": times,
        "offset": times.tz_convert(datetime.timezone(datetime.timedelta(hours=-3))),
        "labels": pd.Categorical(["b", None, "a"], ["b", "a", "c"], ordered=True),
        "cut": pd.cut([1, 2, 9], 2),
        "count": pd.array([2**62 + 1, None, 0]),
        "flag": pd.array([True, False, False]),  # with NA, xarray finds it unlike itself
    }
    table = xr.Dataset(
        {n: ("index", v) for n, v in columns.items()}, attrs={"made": pd.Timestamp(TIMES[0])}
    )
    binned = weather().t.groupby_bins("x", 2).mean().to_dataset()
    for dataset in (table, table.isel(index=[]), binned, xr.Dataset(coords={"t": times})):
        save(dataset)
        assert_exact(xr.open_dataset("a.tuff"), dataset)


def test_the_codes_of_other_categories_are_not_stacked():
    for labels in (["a", "b"], ["b", "c"]):
        columns = {"same": pd.Categorical(["no", "not yet"]), "other": pd.Categorical(labels)}
        save(xr.Dataset({name: ("x", values) for name, values in columns.items()}), mode="a")
    with pytest.warns(UserWarning, match="other.*flag_meanings"):
        stacked = xr.open_dataset("a.tuff")
    assert list(stacked) == ["same"]
    assert stacked["same"].flag_meanings == "no not_yet"


def test_a_tree():
    groups = {"/": weather(), "/a/b": xr.Dataset({"t": ("x", np.ones(6))}), "/empty": None}
    groups["/c"] = xr.Dataset({"x2": ("z", TIMES)}, {"z": [1, 2, 3]}, {"own": [1, 2]})
    tree = xr.DataTree.from_dict(groups, name="run")
    save(tree)
    for chunks in (None, {}):
        xr.testing.assert_identical(xr.open_datatree("a.tuff", chunks=chunks), tree)
    assert list(xr.open_groups("a.tuff")) == list(tree.groups)
    assert_exact(xr.open_dataset("a.tuff"), weather())
    assert_exact(xr.open_dataset("a.tuff", group="a/b"), tree["a/b"].to_dataset())
    xr.testing.assert_identical(xr.open_datatree("a.tuff", group="/a"), tree["a"].copy())
    save(tree["a"])
    xr.testing.assert_identical(xr.open_datatree("a.tuff"), tree["a"].copy())


def test_each_step_is_its_own():
    days = [weather(1), weather(2), weather(3).drop_attrs().drop_vars("height")]
    for day in days:
        save(day, "a")
    for step, day in enumerate(days):
        assert_exact(xr.open_dataset("a.tuff", step=step), day)
    run = xr.open_dataset("a.tuff", drop_variables="height")
    assert list(run.data_vars) == ["station", "t"]
    assert (run.t.dims, run.time.dt.day.values.tolist()) == (("step", "y", "x"), [1, 2, 3])
    assert_same(run.t.sel(x=0)[:, 0].values, np.array([1.0, 2, 3]))
    save(weather(4).assign_coords(x=np.arange(6.0)), "a")
    assert xr.open_dataset("a.tuff").x.dims == ("step", "x")


def test_a_dataset_can_replace_the_one_that_it_is_read_from(monkeypatch):
    monkeypatch.setattr(streaming, "_SLAB_BYTES", 32)
    save(weather())
    assert len(tuff.open("a.tuff").step(0)["t"].blocks) == 16
    for chunks in (None, {}):
        save(pickle.loads(pickle.dumps(xr.open_dataset("a.tuff", chunks=chunks))))
        assert_exact(xr.open_dataset("a.tuff"), weather())


def test_a_lossy_operator_spares_the_indexes():
    x = np.sqrt(np.arange(5000))
    save(xr.Dataset({"v": ("x", x)}, {"x": x}), options="operator=lorenzo,accuracy=0.1")
    back = xr.open_dataset("a.tuff")
    assert_same(back.x.values, x)
    assert 0 < abs(back.v - x).max() <= 0.1


def test_a_failure_names_its_cause_and_loses_nothing():
    def with_(value, **attrs):
        return weather(2).assign(bad=xr.Variable("n", value, attrs))

    save(weather())
    for error, text, dataset in [
        (TypeError, "'bad'.*not int, str", with_(np.array([1, "a"], object))),
        (TypeError, "'bad'.*pandas' period", with_(pd.array([pd.Period("2026")]))),
        (ValueError, "'bad'.*NUL", with_(["a\0b"])),
        (TypeError, "'bad/f'.*function", with_([1], f=save)),
        (ZeroDivisionError, "zero", with_(da.ones(2).map_blocks(lambda _: 1 // 0, dtype=int))),
        (TypeError, "not dict", {}),
    ]:
        for mode in "wa":
            with pytest.raises(error, match=text):
                save(dataset, mode)
    with pytest.raises(FileExistsError):
        save(weather(2), "x")
    with pytest.raises(ValueError, match="the choices"):
        save(weather(2), "r")
    with pytest.raises(tuff.ConflictError, match='"t"'):
        save(weather(2).t.astype("f4"), "a")
    assert_exact(xr.open_dataset("a.tuff"), weather())


def test_dask_arrays_stream_and_share_their_work():
    made = []
    source = da.arange(1 << 22, chunks=1 << 17, dtype="f8")
    source = source.map_blocks(lambda block: made.append(1) or block, meta=source._meta)
    dataset = xr.Dataset({"a": ("x", source), "b": ("x", -source), "sum": ((), da.ones(3).sum())})
    save(dataset.isel(x=slice(0, 0)))  # imports are not to be counted
    made.clear()
    tracemalloc.start()
    with dask.config.set(num_workers=2):
        save(dataset)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(made), peak < source.nbytes / 3) == (32, True), peak
    back = xr.open_dataset("a.tuff", chunks={})
    assert back.b.chunks == source.chunks
    xr.testing.assert_identical(back, dataset)


def test_chunks_from_a_cluster():
    from distributed import Client

    with Client(
        processes=False,
        n_workers=1,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ):
        dataset = weather().chunk(x=4, y=3).persist()
        save(dataset.assign(again=dataset.t))
    assert_exact(xr.open_dataset("a.tuff", drop_variables="again"), weather())
    assert_same(xr.open_dataset("a.tuff").again.values, GRID + 1)


@needs_hdf5
def test_through_the_converter():
    save(weather())
    convert("a.tuff", "a.h5")
    with h5py.File("a.h5") as h5:
        assert_same(h5["t"][...], GRID + 1)
        assert h5["time"].attrs["units"] == b"seconds since 1970-01-01"
    convert("a.h5", "b.tuff")
    assert_exact(xr.open_dataset("b.tuff"), weather())
    convert("a.tuff", "part.tuff", "-x", "height", "-x", "title")
    assert_exact(xr.open_dataset("part.tuff"), weather().drop_vars("height").drop_attrs(deep=False))
    convert("a.tuff", "plain.tuff", "-x", "__xarray__")
    xr.testing.assert_equal(xr.open_dataset("plain.tuff"), weather())
