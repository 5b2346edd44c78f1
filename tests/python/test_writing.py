import tracemalloc

import numpy as np
import pytest
from support import GRID, INTEGERS, assert_same, create, extremes, stored

import tuff

LAYOUTS = {
    "Fortran": np.asfortranarray,
    "strided": lambda a: a[::2, :, ::3],
    "reversed": lambda a: a[::-1, ::-1],
    "box": lambda a: a[1:-1, 1:-1, 1:-1],
    "plane": lambda a: a[:, 2:3, :],
    "column": lambda a: a[:, :, 2],
    "swapped": lambda a: a.astype(">f8"),
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape),
    "field": lambda a: np.rec.fromarrays([a.astype("f4"), a])["f1"].view(np.ndarray),
    "empty": lambda a: a[:, :0],
}


@pytest.mark.parametrize("side", [5, 101])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout, side):
    array = LAYOUTS[layout](np.arange(side * side * 81.0).reshape(side, side, 81))
    assert_same(stored(array)[...], array.astype("f8"))


@pytest.mark.parametrize("options", ["", "operator=blosc,threads=2", "async=on"])
def test_a_large_array_is_converted_in_pieces(options):
    array = np.arange(1 << 22, dtype=">i4").reshape(2048, 2048).T
    with create(options=options) as f:
        variable = f.define("x", "i8", array.shape)
        tracemalloc.start()
        variable.put(array)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < array.nbytes
    assert np.array_equal(tuff.open("a.tuff").step(0)["x"], array)


@pytest.mark.parametrize("dtype", [*INTEGERS, "?", "f2", "f4", "f8", "g", "c8", "c16", "S1", "q"])
def test_every_type(dtype):
    array = np.array([0, 1, 3]).astype(dtype)
    with create() as f:
        f["array"] = f.attrs["array"] = array.astype(array.dtype.newbyteorder())
        f["value"] = f.attrs["value"] = array[2]
    step = tuff.open("a.tuff").step(0)
    for name, expected in (("array", array), ("value", array[2])):
        for actual in (step[name][()], step.attrs[name]):
            np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_python_integers_at_their_extremes(dtype):
    numbers = extremes(dtype)
    with create() as f:
        variable = f.define("x", dtype, 7, fill=numbers[-1])
        variable.put(numbers)
        f.attrs["list"] = numbers
        for outside in (numbers[0] - 1, numbers[-1] + 1, 0.5):
            with pytest.raises(OverflowError):
                variable.put([outside])
    step = tuff.open("a.tuff").step(0)
    assert step["x"][:].tolist() == [*numbers, numbers[-1]]
    assert (step["x"].min(), step["x"].max()) == (numbers[0], numbers[-1])
    assert step.attrs["list"].tolist() == numbers


def test_strings():
    texts = ["", "é☃ ", "\udcff", "x" * 100_000]
    with create() as f:
        f.attrs.update({"list": texts, "numpy": np.array(["a", "bc"]), "bytes": b"a"})
        for number, text in enumerate(texts):
            f[f"☃{number}"] = text
    step = tuff.open("a.tuff").step(0)
    assert [variable[()] for variable in step.values()] == texts
    assert dict(step.attrs) == {"list": texts, "numpy": ["a", "bc"], "bytes": "a"}


LATE_OVERFLOW = np.append(np.zeros(1 << 22, "i2"), np.int16(300))
REFUSED = {
    "outside": (IndexError, lambda f: f["x"].put([1, 2], LATE_OVERFLOW.size - 1)),
    "negative start": (ValueError, lambda f: f["x"].put([1], -1)),
    "start that would wrap": (ValueError, lambda f: f["x"].put([1], 2**64)),
    "start of two dimensions": (ValueError, lambda f: f["x"].put([1], (0, 0))),
    "block of two dimensions": (ValueError, lambda f: f["x"].put([[1]])),
    "late overflow": (OverflowError, lambda f: f["x"].put(LATE_OVERFLOW)),
    "overflow with a new shape": (OverflowError, lambda f: f.put("x", [300])),
    "outside a new shape": (IndexError, lambda f: f.put("x", [1], 3, shape=3)),
    "holes": (ValueError, lambda f: f["x"].__setitem__(slice(0, 4, 2), 1)),
    "text for numbers": (TypeError, lambda f: f["x"].put(["a"])),
    "number for text": (TypeError, lambda f: f.define("s", str).put(1)),
    "no shape": (ValueError, lambda f: f.put("y", [1], 0)),
    "negative shape": (ValueError, lambda f: f.define("y", "f8", -1)),
    "None in a shape": (ValueError, lambda f: f.define("y", "f8", (None, 2))),
    "no axis to join": (ValueError, lambda f: f.define_joined("y", "f8", (2,))),
    "start when joined": (ValueError, lambda f: f.define_joined("y", "f8").put([1], 0)),
    "another type": (tuff.ConflictError, lambda f: f.define("x", "f8", 2)),
    "dates": (TypeError, lambda f: f.put("y", np.zeros(1, "datetime64[s]"))),
    "mask": (TypeError, lambda f: f.put("y", np.ma.masked_equal([1, 2], 1))),
    "NUL in an array": (ValueError, lambda f: f.put("y", [["a", "b\0"]])),
    "dates as a member": (TypeError, lambda f: f.put("y", np.zeros(0, "i1,M8[s]"))),
    "NUL": (ValueError, lambda f: f.put("y", "a\0")),
    "no integer type": (OverflowError, lambda f: f.put("y", [-1, 2**63])),
    "mixed attribute": (TypeError, lambda f: f.attrs.update(a=[1, "b"])),
    "None as attribute": (TypeError, lambda f: f.attrs.update(a=None)),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_refused_changes_nothing(case):
    error, action = REFUSED[case]
    with create() as f:
        f.define("x", "i1", LATE_OVERFLOW.size)
        with pytest.raises(error):
            action(f)
        f["good"] = 1
    with tuff.open("a.tuff") as f:
        assert (list(f), list(f.attrs)) == (["good"], [])


def test_assignment_broadcasts_and_reverses():
    expected = np.zeros((3, 4))
    with create() as f:
        variable = f.define("x", "f8", (3, 4))
        for key, value in ((..., 1), (1, [1, 2, 3, 4]), (np.s_[::-1, -1], [5, 6, 7]), ((0, 0), 9)):
            variable[key] = expected[key] = value
        variable[2, 1:] = expected[2, 1:] = np.array([[[4, 3, 2]]])
    assert_same(tuff.open("a.tuff").step(0)["x"][...], expected)


def test_shapes_change_and_join():
    with create() as f:
        joined = f.define_joined("joined", "f8", (8, None), options={"operator": "blosc"})
        for size in (3, 0, 5):
            f["x"] = np.ones(size)
            joined.put(GRID[:, :size])
            joined.put(GRID[:, size:])
            f.commit()
        assert f.define_joined("joined", "f8", (8, None)) is joined is f["joined"]
    with tuff.open("a.tuff") as f:
        assert [row.size for row in f["x"]] == [3, 0, 5]
        assert_same(f["joined"][...], np.stack([GRID] * 3))


def test_modes():
    for mode, steps in (("x", 1), ("a", 2), ("w", 1)):
        with create(mode=mode) as f:
            assert f.step == steps - 1
            f["x"] = 1
            with pytest.raises(BlockingIOError):
                create(mode="a")
        assert len(tuff.open("a.tuff").steps) == steps
    with pytest.raises(FileExistsError):
        create(mode="w-")
    with pytest.raises(FileNotFoundError):
        create("no/such/folder")


@pytest.mark.parametrize("options", ["", "async=on"])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_drops_the_open_step(error, options):
    with pytest.raises(error), create(options=options) as f:
        f["x"] = 1
        f.commit()
        f["x"] = f.attrs["late"] = 2
        raise error
    with pytest.raises(error), create(options=options) as f:
        f["x"] = 3
        raise error
    with tuff.open("a.tuff") as f:
        assert (f["x"][:].tolist(), list(f.attrs)) == ([1], [])


def test_abort_wait_and_test():
    with create(options="async=on") as f:
        f["x"] = 1
        f.abort()
        f["x"] = 2
        f.commit()
        f.wait()
        assert tuff.open("a.tuff")["x"][:].tolist() == [2]
        f["x"] = 3
        f.commit()
        while not f.test():
            pass
        assert tuff.open("a.tuff")["x"][:].tolist() == [2, 3]
        assert repr(f) == "<tuff.Writer 'a.tuff': step 2>"
        assert repr(f["x"]) == "<tuff.WritableVariable 'x': global_value () int64>"


def test_a_forgotten_writer_warns_and_lets_go():
    f = create()
    f["x"] = 1
    f.commit()
    f["x"] = 2
    with pytest.warns(RuntimeWarning, match="never closed"):
        del f
    create(mode="a").close()
    assert tuff.open("a.tuff")["x"][:].tolist() == [1]
