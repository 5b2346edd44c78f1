"""Arrays of strings, structured arrays, and attributes of several dimensions."""

import pickle
import sys

import h5py
import numpy as np
import pytest
from support import GRID, assert_same, convert, create, needs_hdf5, on_ranks, stored

import tuff

WORDS = np.array([["a", "", "é"], ["b c", "漢", "last"]], object)
PARTICLE = np.dtype(
    [("id", ">u8"), ("r", "f4", 3), ("spin", [("up", "?"), ("z", "c8", 2)], 2), ("tag", "U3")],
    align=True,
)


def particles(shape):
    array = np.zeros(shape, PARTICLE)
    n = np.arange(array.size).reshape(shape)
    array["id"], array["r"], array["tag"] = n, n[..., None] + [0, 0.25, 0.5], np.char.mod("é%d", n)
    array["spin"]["up"], array["spin"]["z"] = n[..., None] % [2, 3], 1j * n[..., None, None]
    return array


@pytest.mark.parametrize(
    "words",
    [
        *(WORDS, WORDS[0], WORDS[:1, :1], WORDS[:0], WORDS[0, :0], WORDS.T, WORDS.tolist()),
        *(WORDS.astype("U"), np.array([[b"\xff", b"ab"]]), [b"a", b"bc"]),
    ],
)
def test_strings_come_back_in_their_shape(words):
    with create() as f:
        f["x"], f["other"] = words, 1
    variable, expected = tuff.open("a.tuff").step(0)["x"], np.array(words, object)
    assert_same(variable[...], expected)
    assert_same(pickle.loads(pickle.dumps(variable))[::-1, ...], expected[::-1])
    assert [block[0] for block in variable.blocks] == [
        text.decode(errors="surrogateescape") if isinstance(text, bytes) else text
        for text in expected.flat
    ]


def test_strings_over_steps():
    with create() as f:
        for words in (WORDS, WORDS + "!", WORDS.T):
            f["x"], f["list"] = words, words[0, : 2 * (words is not WORDS)]
            f.commit()
        f["x"] = WORDS
        with pytest.raises(ValueError, match="once a step"):
            f["x"] = WORDS[:1]
        with pytest.raises(ValueError, match="puts whole"):
            f.define("y", str, 4)[:2] = ["a", "b"]
        f.abort()
        f["x"] = WORDS[:1]
    with tuff.open("a.tuff") as f:
        assert_same(f["x"][:2, 1, 2], np.array(["last", "last!"], object))
        assert [step["x"].shape for step in f.steps] == [(2, 3), (2, 3), (3, 2), (1, 3)]
        assert [list(step["list"]) for step in f.steps[:3]] == [[], ["a!", "!"], ["a", "b c"]]


@pytest.mark.parametrize("shape", [(), (5,), (2, 3), (0,)])
def test_structured_arrays_come_back(shape):
    array = particles(shape)
    records = stored(array)
    assert (records.shape, records.dtype.names) == (shape, PARTICLE.names)
    assert records.dtype["id"] == ">u8"
    assert_same(records[...], array.astype(records.dtype))
    assert_same(records["r"][...], array["r"])
    if array.size > 1:
        assert_same(records[[1, 0]], array[[1, 0]].astype(records.dtype))
        assert records[(-1,) * array.ndim] == array.flat[-1]


def test_structured_arrays_in_blocks():
    plain = np.array([(1, 0.5, b"\xff"), (2, 1.5, b"ab"), (3, 2.5, b"")], "i2,f8,S2")
    numbers = plain[["f1", "f0"]]
    with create() as f:
        joined = f.define_joined("joined", plain.dtype)
        for block in (plain[:1], [], plain[1:].tolist()):
            joined.put(block)
        placed = f.define("placed", numbers.dtype, 5, fill=(-1, -2))
        placed[3:] = numbers[1:]
        f.put("placed", numbers[:1], 0)
        placed.attrs["unit"] = "m"
        f["one"] = plain[0]
        for error, block in [
            (OverflowError, np.array([(9, 1 << 20)], [("f1", "f8"), ("f0", "i8")])),
            (TypeError, plain[:1]),
            (IndexError, np.tile(numbers, 2)),
        ]:
            with pytest.raises(error):
                placed.put(block)
        with pytest.raises(ValueError, match="cannot hold"):
            joined.put(np.array([(1, 0.5, b"abc")], "i2,f8,S3"))
        with pytest.raises(tuff.ConflictError):
            f.define("placed", "i2,i2", 5)
    step = tuff.open("a.tuff").step(0)
    assert_same(step["joined"][:], plain)
    assert step["one"][()] == plain[0]
    assert step["placed"][:].tolist() == [(0.5, 1), (-1, -2), (-1, -2), (1.5, 2), (2.5, 3)]
    assert step.tree["placed"].attrs["unit"] == "m"
    assert step.select("joined", {"f0": (2, 2)})["f2"].tolist() == [b"ab"]


def test_joined_records_with_strings_may_have_no_rows():
    dtype = np.dtype([("name", "U2"), ("x", "f8")])
    with create() as f:
        for rows in ([], [("a", 1)], []):
            f.define_joined("p", dtype).put(rows)
            f.commit()
    found = [step["p"][:] for step in tuff.open("a.tuff").steps]
    assert [(rows.dtype, len(rows)) for rows in found] == [(dtype, 0), (dtype, 1), (dtype, 0)]


def test_attributes_of_several_dimensions():
    with create() as f:
        f.put("x", 1).attrs.update(turned=GRID.T, words=WORDS, none=np.zeros((0, 3), "i1"))
        f.commit()
        f.put("x", 1).attrs.update(turned=GRID.ravel(), words="one")
    with tuff.open("a.tuff") as f:
        first, second = (step["x"].attrs for step in f.steps)
        assert list(first) == ["none", "turned", "words"]
        assert_same(first["turned"], GRID.T)
        assert_same(f.attrs["x/none"], np.zeros((0, 3), "i1"))
        assert (first["words"], second["words"]) == (WORDS.tolist(), "one")
        assert_same(second["turned"], GRID.ravel())


def test_a_shape_does_not_linger_after_a_restart():
    for shape in ((2, 3), (6,)):
        with create(mode="a") as f:
            f.put("x", WORDS.reshape(shape)).attrs["a"] = np.arange(6).reshape(shape)
    found = [(step["x"].shape, step["x"].attrs["a"].shape) for step in tuff.open("a.tuff").steps]
    assert found == [((2, 3), (2, 3)), ((6,), (6,))]


@needs_hdf5
def test_the_conventions_are_the_converters():
    records = particles((4,))[["id", "r", "spin"]]
    with create() as f:
        f["/words"], f["/none"], f["/p"] = WORDS, WORDS[:0], records
    with h5py.File("own.h5", "w") as h5:
        h5["words"], h5["p"] = WORDS, records
        h5.create_dataset("none", (0, 3), h5py.string_dtype())
    convert("own.h5", "b.tuff")
    convert("a.tuff", "b.tuff", "-x", "*/PYTHON_TYPE", command="diff")
    converted = tuff.open("b.tuff").step(0)
    assert_same(converted.tree["words"][...], WORDS)
    assert converted.tree["none"].shape == (0, 3)
    assert (converted["words"].shape, "none" in converted) == ((6,), False), "as in the releases"
    convert("a.tuff", "a.h5")
    with h5py.File("a.h5") as h5:
        assert_same(h5["words"].asstr()[...], WORDS)
        assert_same(h5["p/spin/z"][...], records["spin"]["z"])
    convert("a.h5", "back.tuff")
    assert np.array_equal(tuff.open("back.tuff").step(0)["p"][:], records)


@needs_hdf5
def test_an_attribute_keeps_its_shape_from_hdf5_and_back():
    given = {"turned": GRID.T, "none": np.zeros((0, 3), "i1"), "one": np.ones((1, 1, 1))}
    with h5py.File("a.h5", "w") as h5:
        h5["g/x"] = 1
        h5["g"].attrs.update(given, words=WORDS)
    convert("a.h5", "a.tuff")
    convert("a.tuff", "b.h5")
    ours = tuff.open("a.tuff").step(0)["g"].attrs
    with h5py.File("b.h5") as h5:
        for attrs in (ours, h5["g"].attrs):
            assert sorted(attrs) == [*sorted(given), "words"]
            for name, value in given.items():
                assert_same(attrs[name], value)
        assert np.char.decode(h5["g"].attrs["words"]).tolist() == ours["words"] == WORDS.tolist()
    convert("a.h5", "less.tuff", "-x", "g/turned")
    assert "turned" not in str(list(tuff.open("less.tuff").attrs))


@needs_hdf5
def test_an_attribute_that_changes_keeps_each_shape_in_hdf5():
    values = [GRID, GRID + 1, GRID.T, GRID.ravel(), GRID]
    with create() as f:
        for value in values:
            f.put("x", 1).attrs["a"] = value
            f.commit()
    convert("a.tuff", "a.h5")
    with h5py.File("a.h5") as h5:
        for step, value in enumerate(values[:-1]):
            assert_same(h5[f"step_{step}/x"].attrs["a"], value)
        assert list(h5["step_4/x"].attrs) == ["a.DIMENSION_SIZES"], "its values have not changed"
    convert("a.h5", "b.tuff")
    for step, value in zip(tuff.open("b.tuff").steps, values):
        assert_same(step["x"].attrs["a"], value)
    convert("a.tuff", "b.tuff", command="diff")


def test_under_mpi():
    program = """if True:
        import numpy as np, pytest, tuff
        from mpi4py.MPI import COMM_WORLD as comm
        with tuff.open("a.tuff", "w", comm=comm, options="async=on,sync=none") as f:
            f.define_joined("p", "i8,U2").put([(comm.rank, "r")] * 2 * comm.rank)
            if comm.rank:
                pytest.raises(ValueError, f.put, "words", ["c"]).match("rank 0")
            else:
                f["words"] = ["a", "b"]
    """
    on_ranks(2, sys.executable, "-m", "mpi4py", "-c", program)
    step = tuff.open("a.tuff").step(0)
    assert (step["p"][:].tolist(), list(step["words"])) == ([(1, "r")] * 2, ["a", "b"])
