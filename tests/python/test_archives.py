"""Archives, by their paths and as file objects."""

import concurrent.futures
import io
import multiprocessing
import os
import pickle
import sys
import time
from pathlib import Path

import fsspec
import numpy as np
import pytest
import xarray as xr
from support import GRID, ROOT, convert, create, on_ranks, output_of

import tuff

FEATURES = output_of(os.environ["TUFF"], "--version").split()
pytestmark = [
    pytest.mark.skipif("pack" not in FEATURES, reason="tuff was built without libarchive"),
    pytest.mark.filterwarnings("ignore:left out for lack of one shape"),
]


@pytest.fixture(scope="module")
def archive(run_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "run.tuff.zip"
    convert(run_path, path, command="pack")
    return path


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """An archive that is larger than what a reader keeps of it, and its cells."""
    folder, cells = tmp_path_factory.mktemp("noise"), np.random.default_rng(1).random((16, 16384))
    with create(folder / "noise.tuff") as f:
        f["x"] = cells
    convert(folder / "noise.tuff", folder / "noise.zip", command="pack")
    return folder / "noise.zip", cells


class Grudging(io.BytesIO):
    """Gives short reads, lets other threads in between a seek and a read, and fails on request."""

    failure = None

    def read(self, size=-1):
        if self.failure:
            raise self.failure
        time.sleep(0.0002)
        return super().read(min(size, 50000))


def in_memory(path):
    fsspec.filesystem("memory").pipe("run.zip", path.read_bytes())
    return fsspec.open("memory://run.zip").open()


@pytest.mark.parametrize("opened", [Path, io.FileIO, lambda p: Grudging(p.read_bytes()), in_memory])
def test_it_reads_as_the_directory_does(archive, run_path, opened):
    source = opened(archive)
    with tuff.open(source) as f:
        np.testing.assert_array_equal(f["E/x"][2], GRID + 200)
        assert f.verify() == [] and f.attrs["cycle"] == 20
        assert [step.number for step in f.follow()] == [0, 1, 2]
    found = xr.open_dataset(source, engine="tuff", chunks={})
    xr.testing.assert_identical(found, xr.open_dataset(run_path))
    if not isinstance(source, Path):
        assert not source.closed
        source.close()


def test_xarray_knows_the_suffix_and_openpmd(archive):
    assert "holes" in xr.open_dataset(archive)
    dataset = ROOT / "tests/bp/data/warpxbtd_bp5_000000.bp"
    convert(dataset, "run.zip", command="pack")
    sources = (dataset, "run.zip", io.BytesIO(Path("run.zip").read_bytes()))
    first, *others = (xr.open_datatree(each, engine="tuff", openpmd=True) for each in sources)
    for other in others:
        xr.testing.assert_equal(other, first)


def test_a_pattern_reaches_into_an_archive():
    folder = ROOT / "examples/data/wakefield"
    output_of("zip", "-0", "-r", os.path.abspath("run.zip"), "full", "axis", cwd=folder)
    series = (f"{top}/full/openpmd_%T.bp5" for top in ("run.zip", folder))
    found, expected = (xr.open_dataset(each, engine="tuff", openpmd=True) for each in series)
    assert found.iteration.values.tolist() == [0, 120, 240]
    xr.testing.assert_equal(found["E/z"], expected["E/z"])
    with pytest.raises(FileNotFoundError, match="none matches"):
        tuff.open("run.zip/other/*.bp5")


def test_following_ends_with_the_archive():
    with create() as writer:
        writer["x"] = 1
        writer.commit()
        convert("a.tuff", "a.zip", command="pack")
    assert len(list(tuff.open("a.zip").follow(timeout=60))) == 1


def test_threads_and_readers_share_a_file(noise):
    file, cells = Grudging(noise[0].read_bytes()), noise[1]
    arrays = [tuff.open(file, options="verify=off").step(0)["x"] for _ in range(2)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda row: arrays[row % 2][row], range(16)))
    np.testing.assert_array_equal(rows, cells)


def test_it_is_pickled_with_its_file(noise):
    array = tuff.open(io.BytesIO(noise[0].read_bytes())).step(0)["x"]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(array))[3], noise[1][3])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_reads_too(noise):
    with open(noise[0], "rb") as file:
        array = tuff.open(file).step(0)["x"]
        child = multiprocessing.get_context("fork").Process(
            target=lambda: os._exit(int((array[...] != noise[1]).any()))
        )
        child.start()
        np.testing.assert_array_equal(array[...], noise[1])
        child.join()
    assert child.exitcode == 0


def test_ranks_open_it_together(archive):
    program = f"""
from mpi4py import MPI
import tuff
for source in ({str(archive)!r}, open({str(archive)!r}, "rb")):
    f = tuff.open(source, comm=MPI.COMM_WORLD)
    assert f.step(2, comm=MPI.COMM_WORLD)["E/x"][7, 5] == 247
try:
    tuff.open(open({str(archive)!r}, "r" if MPI.COMM_WORLD.rank else "rb"), comm=MPI.COMM_WORLD)
except (TypeError, ValueError):
    MPI.COMM_WORLD.barrier()
else:
    raise SystemExit("one rank's failure was not everyone's")
"""
    on_ranks(2, sys.executable, "-c", program)


def test_what_the_file_raises_is_not_lost(noise):
    file = Grudging(noise[0].read_bytes())
    array = tuff.open(file).step(0)["x"]
    file.failure = KeyError("no such block")
    for read in (lambda: array[0], lambda: tuff.read_batch([array]), lambda: tuff.open(file)):
        with pytest.raises(OSError, match="cannot be read") as caught:
            read()
        assert caught.value.__cause__ is file.failure
    file.failure = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        array[0]
    file.failure = None
    np.testing.assert_array_equal(array[0], noise[1][0])
    file.truncate(10)
    with pytest.raises(OSError, match="EOFError"):
        array[1]


def test_other_files_are_refused(archive):
    with open(archive) as text, pytest.raises(TypeError, match="'rb'"):
        tuff.open(text)
    ends = os.pipe()
    with open(ends[0], "rb") as pipe, open(ends[1], "wb"), pytest.raises(OSError, match="seek"):
        tuff.open(pipe)
    with pytest.raises(FileNotFoundError, match=r"<BytesIO>: .* nor a ZIP file"):
        tuff.open(io.BytesIO(b"hello"))
    with pytest.raises(ValueError, match="only be read"):
        tuff.open(io.BytesIO(), "w")
    with pytest.raises(FileExistsError, match="tuff unpack"):
        tuff.open(archive, "a")


def test_pack_checks_more_small_blocks_than_it_lists():
    with create() as f:
        x = f.define("x", "i8", 33000 * 64)
        cells = np.arange(33000 * 64).reshape(-1, 64)
        for row in cells:
            x[row[0] : row[0] + 64] = row
    convert("a.tuff", "a.zip", command="pack")
    np.testing.assert_array_equal(tuff.open("a.zip").step(0)["x"][...], cells.ravel())
    with open("a.tuff/data.1.0", "r+b") as data:
        data.seek(cells.nbytes // 2)
        data.write(b"damage")
    assert "checksum" in convert("a.tuff", "b.zip", command="pack", status=1)
    assert not os.path.exists("b.zip")
