"""Nested groups, against h5py on the converted file."""

import pickle

import h5py
import numpy as np
import pytest
from support import ROOT, create

import tuff


def test_a_tree_is_what_h5py_shows(warpx_path):
    tree = tuff.open(warpx_path).step(0).tree
    with h5py.File(ROOT / "examples/data/warpx3d_h5_000060.h5") as h5:
        ours, theirs = [("", tree)], [("", h5)]
        tree.visititems(lambda *pair: ours.append(pair))
        h5.visititems(lambda *pair: theirs.append(pair))
        assert [path for path, _ in ours] == [path for path, _ in theirs]
        for (_, own), (_, other) in zip(ours, theirs):
            assert (own.name, list(own.attrs)) == (other.name, list(other.attrs))
            assert isinstance(own, tuff.Tree) == isinstance(other, h5py.Group)
            if isinstance(own, tuff.Tree):
                assert list(own.keys()) == list(other.keys())
                assert own.parent.name == other.parent.name
        for path in ("60", "60/fields/", "./60//fields/E/x", "/data", "data", "60/x", "6"):
            assert (path in tree["data"]) == (path in h5["data"]), path
        charge = "data/60/particles/electrons_n/charge"
        assert tree[charge].attrs["value"] == h5[charge].attrs["value"]


def test_a_tree_of_names_without_slashes(run):
    step = run.step(1)
    assert list(step.tree) == ["E", "ids", "local", "names", "time", "title"]
    assert (dict(step.tree.attrs), dict(step.tree["E"].attrs)) == (
        {"cycle": 10},
        {"kind": "vector"},
    )
    assert step.tree["E"]["x"][0, 1] == step.group("E").tree["/E/x"][0, 1] == 101
    assert (
        step.visititems(lambda path, item: path if isinstance(item, tuff.Variable) else None)
        == "E/x"
    )
    assert step.tree.visit(lambda path: 0) == 0
    assert repr(step.tree["E"]) == "<tuff.Tree '/E', step 1: 1 member>"
    for path in ("B", "E/x/unit", ""):
        with pytest.raises(KeyError, match="nothing is named"):
            step.tree[path]


def test_the_name_of_a_group_gives_its_tree(run):
    step = run.step(1)
    assert step["E"]["x"][0, 1] == step["/E/"]["x"][0, 1] == step["/"]["E/x"][0, 1] == 101
    assert (list(step["E"]), dict(step["E"].attrs)) == (["x"], {"kind": "vector"})
    assert "E" in step.tree and "E" in run.tree and "x" in step["E"] and "x" in run["E"]
    assert run["E"]["x"].steps == run["E/x"].steps
    assert run["E"].attrs["kind"] == "vector"
    for flat in (step, run):
        assert ("E" in list(flat), "E" in flat, flat.get("E")) == (False, False, None), "released"
        for name in ("", "B", "E/x/unit", "E/y", "tim"):
            with pytest.raises(KeyError):
                flat[name]
        assert list(pickle.loads(pickle.dumps(flat))["E"]) == ["x"]
        assert list(pickle.loads(pickle.dumps(flat["E"]))) == ["x"]
    with pytest.raises(TypeError, match="'/E' is a group"):
        step["E"][:]


def test_a_constant_is_found_only_through_its_species(warpx_path):
    f = tuff.open(warpx_path)
    for flat in (f, f.step(0), f.step(0).group("data")):
        species = "data/" * (type(flat) is not tuff.Group) + "60/particles/electrons_n"
        with pytest.raises(KeyError):  # as in the releases
            flat[f"{species}/charge"]
        assert flat[species]["charge"].attrs["value"] < 0


def test_the_groups_of_a_series_grow_with_it():
    def write(n):
        with create(f"s_{n}.tuff") as w:
            w[f"/data/{n}/fields/E/x"], w.attrs[f"/data/{n}/time"] = [n, n + 1], n / 2

    write(100)
    f = tuff.open("s_%T.tuff")
    assert f["data/100/fields"]["E"]["x"][0].tolist() == [100, 101]
    assert "data/200" not in f.tree
    write(200)
    f.refresh()
    assert {n: group.attrs["time"] for n, group in f["data"].items()} == {"100": 50, "200": 100}
    assert f.visititems(lambda _, item: getattr(item, "steps", None)) == [0]


def test_a_variable_with_others_below_it_and_one_that_has_gone():
    with create() as f:
        f.put("gone", 1).attrs["unit"] = "m"
        f.commit()
        f["a"], f["a/b"] = np.int8(1), np.int8(2)
    found = []
    tuff.open("a.tuff").step(1).visititems(lambda path, item: found.append((path, item[()])))
    assert found == [("a", 1), ("a/b", 2)]
