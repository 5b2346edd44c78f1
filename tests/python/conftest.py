import os
import subprocess
from unittest import mock

import numpy as np
import pytest
import servers
from support import GRID, ROOT

import tuff


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server(tmp_path):
    with mock.patch.dict(os.environ), servers.Faulty(tmp_path) as faulty:
        servers.forget_surroundings()
        yield faulty


@pytest.fixture(scope="session")
def run_path(tmp_path_factory):
    """Three steps with every kind of variable."""
    path = tmp_path_factory.mktemp("run") / "run.tuff"
    with tuff.open(path, "w", options="sync=none") as f:
        field = f.define("E/x", "f8", GRID.shape)
        field.attrs.update(unit="V/m", dims=["z", "r"])
        holes = f.define("holes", "i2", 10, fill=-7)
        f.attrs["E/kind"] = "vector"
        for n in range(3):
            field[:5] = GRID[:5] + 100 * n
            field.put([])
            field[5:, :2] = GRID[5:, :2] + 100 * n
            field[5:, 2:] = GRID[5:, 2:] + 100 * n
            f["time"] = n / 2
            f["title"] = f"step {n}"
            f.attrs["cycle"] = 10 * n
            f.define_joined("ids", "u8").put(range(n + 1))
            for length in (2, 0, 3):
                f.define_local("local", "f4", 1).put(np.arange(length) + n)
                f.define_local("names", str).put("x" * length)
            if n != 1:
                holes[2:4] = [n, 5]
            f.commit()
    return path


@pytest.fixture
def run(run_path):
    with tuff.open(run_path) as f:
        yield f


@pytest.fixture(scope="session")
def warpx_path(tmp_path_factory):
    if os.environ.get("WITH_HDF5") != "1":
        pytest.skip("tuff was built without HDF5")
    path = tmp_path_factory.mktemp("warpx") / "warpx.tuff"
    source = ROOT / "examples/data/warpx3d_h5_000060.h5"
    subprocess.run([os.environ["TUFF"], "convert", source, path], check=True)
    return path
