"""Batches of reads, and counters."""

import os

import numpy as np
import pytest
from support import GRID, assert_same, create

import tuff
from tuff._library import lib


@pytest.fixture
def calls(monkeypatch):
    """The names of the library's read calls, as they are made."""
    made = []
    for name in ("tuff_read_batch", "tuff_read_selection"):
        real = getattr(lib, name)
        monkeypatch.setattr(lib, name, lambda *a, n=name, f=real: made.append(n) or f(*a))
    return made


def test_a_batch_gives_what_each_read_gives(run, calls):
    step = run.step(2)
    reads = [
        (step["E/x"], np.s_[1:7:2, ::-1]),
        (step["E/x"], (3, 4)),
        (step["E/x"], np.s_[2:2]),
        (step["time"], ()),
        (step["title"], ()),
        (step["local"].blocks[2], np.s_[1:]),
        (step["names"].blocks[0], ...),
        (run["E/x"], np.s_[::-1, 2, None]),
        (run["holes"], ...),
        (run["title"], ...),
    ]
    results = tuff.read_batch([*reads, step["ids"]])
    assert calls == ["tuff_read_batch"]
    for result, (array, key) in zip(results, [*reads, (step["ids"], ...)]):
        assert_same(result, array[key], (array, key))
    assert_same(results[7], np.stack([GRID[2, None] + 100 * n for n in (2, 1, 0)]))
    assert tuff.read_batch([]) == []


def test_a_batch_fills_given_arrays_from_several_datasets(run):
    with create() as f:
        f["E/x"] = -GRID
    own, other = run.step(0)["E/x"], tuff.open("a.tuff").step(0)["E/x"]
    box, turned, picked = np.zeros((3, 9, 9), "i2"), np.zeros((6, 8)).T, np.zeros((2, 6))
    reads = [(run["E/x"], ..., box[:, :8, :6]), (other, ..., turned), (own, [7, 1], picked)]
    *outs, last = tuff.read_batch([*reads, other])
    assert all(out is read[2] for out, read in zip(outs, reads))
    assert_same(box[2], np.pad(GRID + 200, [(0, 1), (0, 3)]).astype("i2"))
    assert_same(turned, -GRID)
    assert_same(picked, GRID[[7, 1]])
    assert_same(last, -GRID)


def test_a_batch_raises_as_a_read_does(run_path):
    step = tuff.open(run_path, options="gaps=error").step(2)
    for error, text, read in [
        (LookupError, "holes", step["holes"]),
        (OverflowError, "E/x", (step["E/x"], 0, np.empty(6, "i1"))),
        (IndexError, "out of bounds", (step["E/x"], 8)),
        (ValueError, "shape", (step["E/x"], 0, np.empty(5))),
        (TypeError, "a read is", "E/x"),
        (TypeError, "a read is", ("E/x", 0)),
    ]:
        with pytest.raises(error, match=text):
            tuff.read_batch([step["time"], read])


def test_a_history_is_one_batch(calls):
    steps = [n for n in range(700) if n % 300 != 7]
    with create() as f:
        for n in range(700):
            f["time"] = n
            if n in steps:
                f["x"] = GRID + n
            f.commit()
    with tuff.open("a.tuff") as f:
        assert_same(f["x"][:, 2, 3], GRID[2, 3] + steps)
        assert calls == ["tuff_read_batch"]
        assert_same(f["x"][5::3, 2], GRID[2] + np.c_[steps[5::3]])
        assert_same(f["time"][:], np.arange(700))


def test_a_history_that_lost_a_step_says_so():
    with create(options="keep_last=3") as f:
        for n in range(9):
            f["x"] = GRID + n
            f.commit()
            if n == 2:
                reader = tuff.open("a.tuff")
                series = reader["x"]
    reader.refresh()
    with pytest.raises(tuff.DeletedError):
        series[:, 0, 0]


def test_counters():
    with create(options="operator=blosc") as f:
        f["x"] = np.zeros(1000)
        f["x"].put([])
        f.commit()
    with tuff.open("a.tuff") as f:
        counters, stored = f.step(0).counters, f.step(0)["x"].stored_bytes
        assert f.closing_counters["raw_bytes"].tolist() == [0]
    expected = {"raw_bytes": 8000, "operator_bytes": 8000, "stored_bytes": stored}
    expected |= {"blocks": 2, "null_blocks": 1, "put_sizes": [0, 0, 0, 1, 0, 0, 0, 0]}
    assert {key: counters[key].tolist() for key in expected} == {
        key: [value] for key, value in expected.items()
    }
    assert abs(counters["unix_time"][0] - os.stat("a.tuff/index").st_mtime) < 600
    assert 0 < counters["seconds_opening"][0] < 600
    with create(options="counters=off") as f:
        f["x"] = 1
    with pytest.raises(LookupError, match="counters"):
        _ = tuff.open("a.tuff").step(0).counters
