"""Datasets on a web server: what they cost, and that they read as local ones do."""

import os
import pickle
import shutil
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support import GRID, ROOT, assert_same, convert, create, on_ranks, output_of, stored

import tuff

FEATURES = set(output_of(os.environ["TUFF"], "--version").split())
pytestmark = pytest.mark.skipif(
    not {"curl", "pack"} <= FEATURES, reason="tuff was built without libcurl or libarchive"
)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 1000, shape).astype("f8")


def pack():
    convert("a.tuff", "a.zip", command="pack")


@pytest.mark.parametrize("name", ["a.tuff", "a.zip"])
def test_python_xarray_and_ranks(server, run_path, name):
    shutil.copytree(run_path, "a.tuff")
    pack()
    url = f"{server.url}/{name}?key=hidden"
    with tuff.open(url) as f:
        assert_same(f["E/x"][:], GRID + 100 * np.arange(3)[:, None, None])
        assert_same(pickle.loads(pickle.dumps(f.step(1)["E/x"]))[2], GRID[2] + 100)
        assert f.verify() == []
        with pytest.raises(KeyError) as missing:
            f["nothing"]
        for text in (repr(f), str(missing.value)):
            assert f"{server.url}/{name}" in text and "hidden" not in text
    how = {"engine": "tuff", "drop_variables": ["ids", "local"]}
    with xr.open_dataset(url, **how) as far, xr.open_dataset("a.tuff", **how) as near:
        xr.testing.assert_identical(far, near)
    ranks = str(Path(__file__).with_name("ranks.py"))
    on_ranks(2, sys.executable, "-m", "mpi4py", ranks, "read_rows_by_url", URL=url)
    assert all(exchange.path.endswith("?key=hidden") for exchange in server.log)


@pytest.mark.parametrize("typed", ["my run+é.tuff", "my%20run+%C3%A9.tuff"])
def test_a_dataset_in_an_archive_may_be_escaped(server, typed):
    with create() as f:
        f["x"] = GRID
    with zipfile.ZipFile("two runs.zip", "w") as archive:
        for folder in ("my run+é.tuff", "other.tuff"):
            for file in Path("a.tuff").iterdir():
                archive.write(file, f"{folder}/{file.name}")
    assert_same(tuff.open(f"{server.url}/two%20runs.zip/{typed}").step(0)["x"][:], GRID)


def test_a_list_of_urls_is_a_series(server):
    shutil.copytree(ROOT / "examples/data/wakefield/full", "full")
    urls = [f"{server.url}/full/openpmd_{n:06}.bp5?key=hidden{-n}" for n in (240, 0, 120)]
    how = {"engine": "tuff", "openpmd": True}
    far = xr.open_dataset(urls, **how)
    xr.testing.assert_identical(pickle.loads(pickle.dumps(far)), xr.open_dataset("full", **how))
    assert tuff.open(urls).step(1).attrs["/data/120/time"] == far.time[1]
    for paths in (urls, urls[0]):
        with pytest.raises(KeyError, match="no iteration 7") as missing:
            xr.open_dataset(paths, iteration=7, **how)
        assert "hidden" not in str(missing.value) + repr(tuff.open(paths))


@pytest.mark.parametrize("options", ["", "operator=blosc", "incremental=on"])
def test_selections_of_many_blocks(server, options):
    cells, rng = noise(2, 90, 80, 70), np.random.default_rng(1)
    with create(options=options) as f:
        for step in cells:
            for rows in (np.s_[40:], np.s_[:1], np.s_[1:3], np.s_[3:50]):
                f.put("x", step[rows], (rows.start or 0, 0, 0), shape=step.shape)
            f.commit()
    pack()
    for name in ("a.tuff", "a.zip"):
        x = tuff.open(f"{server.url}/{name}")["x"]
        assert_same(x[:], cells)
        for _ in range(8):
            box = tuple(
                slice(*sorted(rng.integers(0, n + 1, 2)), rng.choice([1, 1, 9])) for n in x.shape
            )
            assert_same(x[box], cells[box], box)


@pytest.mark.parametrize("metadata", [0, 900_000])
@pytest.mark.parametrize("options", ["", "operator=blosc", "verify=off"])
def test_opening_an_archive_and_a_small_box_take_four_requests(server, options, metadata):
    cells, is_for_reader = noise(64, 64, 64), options == "verify=off"
    with create(options="" if is_for_reader else options) as f:
        f["x"] = cells
        for number in range(100):
            f.put(f"v{number}", [number, 0.5]).attrs["filler"] = noise(1 + metadata // 800) + number
    assert metadata < os.path.getsize("a.tuff/meta.1") < 2**20
    pack()
    f = tuff.open(f"{server.url}/a.zip", options=options if is_for_reader else None)
    assert_same(f.step(0)["x"][5, 5:7, 5:7], cells[5, 5:7, 5:7])
    assert len(server.log) <= 4
    server.log.clear()
    assert len([variable.shape for variable in f.step(-1).values()]) == 101
    assert server.log == []


@pytest.mark.parametrize(
    ("order", "together"), [("index meta.1 data.1.0", 3), ("meta.1 data.1.0 index", 1)]
)
def test_an_archive_in_any_order_takes_four_round_trips(server, order, together):
    cells = noise(80, 64, 64)
    with create() as f:
        f["x"], f["later"] = cells, cells[:8]
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in order.split():
            archive.write(f"a.tuff/{name}")
    met = server.await_together(together, lambda _: len(server.log) > 1)
    f = tuff.open(f"{server.url}/a.zip")
    assert_same(f.step(0)["x"][5, 5:7, 5:7], cells[5, 5:7, 5:7])
    assert met.is_set() and len(server.log) == 3 + together


@pytest.mark.parametrize(
    ("operator", "shape", "dtype"),
    [
        ("blosc", (90, 140, 150), "f4"),
        ("lorenzo", (90, 140, 150), "f4"),
        ("blosc,tile=32KiB", (100, 130, 90), "f8"),
    ],
)
def test_a_plane_of_a_compressed_block_fetches_a_quarter(server, operator, shape, dtype):
    cells = noise(*shape).astype(dtype)
    size = stored(cells, f"operator={operator}").stored_bytes
    for axis in range(3):
        x, plane = tuff.open(f"{server.url}/a.tuff/").step(0)["x"], (slice(None),) * axis + (33,)
        server.log.clear()
        assert_same(x[plane], cells[plane])
        assert sum(len(exchange.body) for exchange in server.log) <= size / 4


def test_a_search_fetches_tile_tables_side_by_side(server):
    cells = np.arange(8 * 40_000.0).reshape(8, -1) % 40_000
    with create() as f:
        for row in range(8):
            f.put("x", cells[row : row + 1], (row, 0), shape=cells.shape)
    x = tuff.open(f"{server.url}/a.tuff/").step(0)["x"]
    met = server.await_together(8, lambda exchange: "data" in exchange.name)
    server.log.clear()
    assert x.find(high=5) == tuff.open("a.tuff").step(0)["x"].find(high=5) != []
    assert met.is_set() and len({e.headers["Range"] for e in server.log}) == len(server.log)


@pytest.mark.skipif("bzip2" not in FEATURES, reason="tuff was built without bzip2")
def test_few_of_adios2s_large_blocks_are_decoded_at_once(server):
    """In each of three steps, ADIOS2 wrote 96 MiB of the step's number as one block with bzip2."""
    shutil.copytree(ROOT / "tests/remote/large_steps.bp", "a.bp")
    x, places, crowded = tuff.open(f"{server.url}/a.bp")["x"], threading.Semaphore(2), []

    def linger(exchange):
        if "data" in exchange.name:
            crowded.append(not places.acquire(blocking=False))
            time.sleep(0.1)
            places.release()

    server.fault = linger
    assert x[:, 7].tolist() == [0, 1, 2]
    assert len(crowded) >= 3 and not any(crowded)


def test_neighbouring_blocks_share_a_request(server):
    cells = noise(500, 100)
    with create() as f:
        for row in range(500):
            f.put("x", cells[row : row + 1], (row, 0), shape=cells.shape)
            f.put("between", cells[row : row + 1], (row, 0), shape=cells.shape)
    x = tuff.open(f"{server.url}/a.tuff/").step(0)["x"]
    server.log.clear()
    assert_same(x[:], cells)
    assert len(server.log) == 1


@pytest.mark.parametrize("call", [lambda f: f.step(0)["x"].shape, lambda f: f.step(0).attrs["a"]])
def test_a_thread_that_waits_for_metadata_holds_no_other_up(server, call):
    with create() as f:
        for step in range(3):
            f["x"], f.attrs["a"] = GRID, np.full(200_000, step + 0.5)
            f.commit()
    f = tuff.open(f"{server.url}/a.tuff/")
    x, waits, goes_on = f.step(2)["x"], threading.Event(), threading.Event()
    server.fault = lambda e: "meta" in e.name and (waits.set(), goes_on.wait(60))
    with ThreadPoolExecutor(2) as pool:
        try:
            held = pool.submit(call, f)
            assert waits.wait(60)
            assert_same(pool.submit(x.read).result(8), GRID)
        finally:
            goes_on.set()
        held.result()


@pytest.mark.parametrize("options", ["", "keep_last=2"])
def test_following_a_writer(server, options):
    with create(options=options) as writer:
        f = tuff.open(f"{server.url}/a.tuff")
        steps = f.follow(timeout=60)
        for number in range(7):
            writer["x"] = GRID + number
            writer.commit()
            assert_same(next(steps)["x"][:], GRID + number)
        with pytest.raises(TimeoutError):
            f.wait_for_step(7, 0.01)
    assert list(steps) == [] and f.finished
    with create() as writer:
        writer["x"] = GRID
    with pytest.raises(tuff.StaleError):
        f.refresh()


@pytest.mark.parametrize("name", ["steps_v292_bp4.bp", "steps_v292_bp5.bp"])
def test_following_adios2(server, name):
    shutil.copytree(ROOT / "tests/bp/data" / name, name)
    index, near = Path(name, "md.idx"), tuff.open(ROOT / "tests/bp/data" / name)
    whole = index.read_bytes()
    header = bytearray(whole[:64])
    header[38 if "bp4" in name else 39] = 1  # the writer is active
    index.write_bytes(header)
    f = tuff.open(f"{server.url}/{name}")
    assert len(f.steps) == 0
    index.write_bytes(whole)
    assert [sorted(step) for step in f.follow(timeout=60)] == [sorted(s) for s in near.steps]
