"""Patterns and lists of datasets."""

import os
import pickle
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support import ROOT, create, on_ranks

import tuff
from tuff import _plot
from tuff._members import anchored, expand


def write(path, *values, options="", **attrs):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    with create(path, options) as f:
        for value in values:
            f["x"] = np.full(3, value)
            f.attrs.update(attrs)
            f.commit()


def firsts(paths):
    with tuff.open(paths) as f:
        return f["x"][:, 0].tolist()


def test_patterns_and_lists_are_in_numeric_order():
    for text in ("9", "010", "000100", "1000000"):
        write(f"d/s_{text}.tuff", int(text))
    write("d/s_old.tuff", -1)
    write("d/.s_5.tuff", -2)
    rising = [9, 10, 100, 1000000]
    for paths in ("d/s_%T.tuff", b"d/*%T.tuff/", Path("d/s_[0-9]*"), Path("d").glob("s_[0-9]*")):
        assert firsts(paths) == rising
    assert firsts("d/s_%06T.tuff") == rising[2:]
    assert firsts("d/*.tuff") == [-1, *rising]
    assert firsts(["d/s_010.tuff", Path("d/s_9.tuff"), "d/s_%06T.tuff"]) == rising
    write("d/s_09.tuff", 9)
    with pytest.raises(ValueError, match=r"both .* are number 9; give the width"):
        tuff.open("d/s_%T.tuff")
    with pytest.raises(FileNotFoundError, match=r"t_%T\.tuff: there is no such dataset, and none"):
        tuff.open("d/t_%T.tuff")
    with pytest.raises(ValueError, match="empty"):
        tuff.open([])


@pytest.mark.parametrize(
    "ordered",
    [
        ["/start.tuff", "/middle.tuff", "/end.tuff"],
        ["/t0.25.tuff", "/t0.5.tuff", "/t10.tuff"],
        ["/run1/s_20.bp", "/run2/s_0.bp", "/run10/s_0.bp"],
        ["/s_bp5_2.bp5", "/s_bp4_10.h5", "/s_11.tuff.zip"],
        ["https://h9:81//a%20b/s_2.zip?k=[9]*", "https://h1/c/s_10.zip?k=1", "http://h/%T_11.bp"],
    ],
)
def test_the_order_of_a_list(ordered):
    has_numbers = ordered[0] != "/start.tuff"
    assert expand(anchored(ordered[::-1] if has_numbers else ordered)) == ordered


def test_a_path_that_exists_is_no_pattern():
    for name in ("a[1].tuff", "a1.tuff", "b_%T.tuff", "b_1.tuff", "r[1]/s_2", "r1/s_3"):
        write(name, len(name))
    for name in ("a[1].tuff", "b_%T.tuff"):
        assert type(tuff.open(name)) is tuff.Reader and firsts(name) == [9]
    assert firsts("r[1]/s_%T") == [8]


def test_members_may_have_several_steps_or_none():
    write("s_1.tuff", 0, 1, first=1, both=1)
    write("s_2.tuff")
    write("s_3.tuff", 2, 3, 4, options="keep_last=2", both=3)
    write("s_4.tuff")
    with tuff.open("s_%T.tuff") as f:
        assert isinstance(f, tuff.Reader) and list(f) == ["x"] and "y" not in f
        assert [step.number for step in f.steps] == f["x"].steps == [0, 1, 3, 4]
        assert f["x"][:, 0].tolist() == [0, 1, 3, 4]
        last = f.step(-1)["x"]
        assert (last.step, last.put_step, last[0], f.step(3)["x"][0]) == (4, 4, 3 + 1, 3)
        assert dict(f.attrs) == {"both": 3, "first": 1}
        assert (f.format, f.finished, f.verify(), f.last_good_step().number) == ("tuff", 1, [], 4)
        assert "4 steps" in repr(f)
        with pytest.raises(tuff.DeletedError):
            f.step(2)
        for number in (5, -5):
            with pytest.raises(IndexError, match="the series has 4"):
                f.step(number)
    for use in (lambda: f.step(0), lambda: f["x"], lambda: last[0]):
        with pytest.raises(ValueError, match="closed"):
            use()


def test_tuff_and_bp_together():
    bp = tuff.open(ROOT / "tests/bp/data/steps_v292_bp5.bp")
    os.symlink(bp.path, "s_2.bp")
    write("s_1.tuff", 7)
    f, name = tuff.open("s_*"), next(iter(bp))
    assert len(f.steps) == 1 + len(bp.steps) and f.format == f"{bp.format}+tuff"
    assert f[name].steps == [1 + number for number in bp[name].steps]


def test_damage_has_the_number_of_the_series():
    write("s_1.tuff", 0)
    write("s_2.tuff", 1)
    data = Path("s_2.tuff/data.1.0")
    data.write_bytes(data.read_bytes().replace(np.full(3, 1).tobytes(), bytes(24)))
    f = tuff.open("s_%T.tuff")
    assert [damage.step for damage in f.verify()] == [1]
    assert f.last_good_step().number == 0


def test_files_are_opened_when_needed_and_few_at_a_time():
    for n in range(40):
        write(f"s_{n}.tuff", n)
    before = len(os.listdir("/proc/self/fd"))
    with tuff.open("s_%T.tuff") as f:
        assert f["x"][:, 1].tolist() == list(range(40))
        assert len(os.listdir("/proc/self/fd")) <= before + 8 * 3
        assert f["x"].to_dask().sum().compute(num_workers=2) == 3 * sum(range(40))
        copy = pickle.loads(pickle.dumps(f))
    assert copy.step(-1)["x"][0] == 39
    os.remove("s_2.tuff/index")
    f = tuff.open("s_%T.tuff")
    assert f.step(1)["x"][0] == 1
    with pytest.raises(OSError, match=r"s_2\.tuff"):
        f["x"]


def test_following_a_pattern_and_a_list():
    write("s_1.tuff", 0)
    f = tuff.open("s_%T.tuff")
    steps = f.follow(timeout=30)
    assert next(steps).number == 0
    writer = threading.Timer(0.05, write, ("s_2.tuff", 1, 2))
    writer.start()
    assert [next(steps)["x"][0] for _ in range(2)] == [1, 2]
    writer.join()
    with pytest.raises(TimeoutError):
        f.wait_for_step(3, timeout=0)
    assert [step.number for step in tuff.open(["s_1.tuff", "s_2.tuff"]).follow(-2)] == [1, 2]


def test_xarray_decodes_each_file_by_its_own_attributes():
    for n in (1, 2, 10):
        write(f"s_{n}.tuff", n, n, **{"x/scale_factor": 0.5 * n, "x/dims": "r"})
    for paths in ("s_%T.tuff", ["s_10.tuff", "s_1.tuff", "s_2.tuff"]):
        x = xr.open_dataset(paths, chunks={})["x"]
        assert x.dims == ("step", "r") and x.step.values.tolist() == list(range(6))
        assert x[:, 0].values.tolist() == [0.5, 0.5, 2, 2, 50, 50]
    assert xr.open_dataset("s_*.tuff", step=3)["x"][0] == 2


def test_plot_takes_a_pattern_or_what_the_shell_makes_of_it():
    for n in (2, 10):
        write(f"s_{n}.tuff", n)
    for words in (["s_%T.tuff"], ["s_10.tuff", "s_2.tuff"]):
        figure, _ = _plot.draw([*words, "--history", "x", "-i", "0"])
        assert figure.axes[0].lines[0].get_xydata().tolist() == [[0, 2], [1, 10]]


RANKS = """
import pytest, tuff
from mpi4py.MPI import COMM_WORLD as comm
with tuff.open("s_%T.tuff", comm=comm) as f:
    step = f.step(-1, comm=comm)
    assert (step.number, step["x"][0]) == (1, 10)
    with pytest.raises(IndexError):
        f.step(2, comm=comm)
with pytest.raises(FileNotFoundError):
    tuff.open("t_%T.tuff", comm=comm)
"""


def test_ranks_open_a_series_together():
    for n in (2, 10):
        write(f"s_{n}.tuff", n)
    on_ranks(2, sys.executable, "-m", "mpi4py", "-c", RANKS)
