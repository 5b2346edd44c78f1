import email
import os
import re
import zipfile
from pathlib import Path

import pytest

OPERATORS = """
import numpy as np, tuff

cells = np.sin(np.arange(60000) / 500).reshape(200, 300)
for options, error in [
    *((f"operator=blosc,codec={codec}", 0) for codec in ("blosclz", "lz4", "zlib", "zstd")),
    ("operator=lorenzo", 0),
    ("operator=zfp,accuracy=1e-4", 1e-4),
]:
    with tuff.open("a.tuff", "w", options=options) as f:
        f["x"] = cells
    x = tuff.open("a.tuff").step(0)["x"]
    assert x.stored_bytes < cells.nbytes and abs(x[...] - cells).max() <= error, options

for sample in ("v283_bp4", "v2102_bp5"):  # Blosc 1, and Blosc 2
    step = tuff.open(f"/tests/bp/data/operators_{sample}.bp").step(1)
    for name in ("blosc", "bzip2", "zfp"):
        assert abs(step[name][...].ravel() - (1 + np.arange(96) // 16)).max() <= 0.01, name
"""

PEERS = """
import blosc2, h5py, numpy as np, zfpy

cells = np.arange(60000.0).reshape(200, 300)
assert np.array_equal(blosc2.unpack_array2(blosc2.pack_array2(cells)), cells)
assert np.array_equal(zfpy.decompress_numpy(zfpy.compress_numpy(cells)), cells)
with h5py.File("a.h5", "w") as f:
    assert np.array_equal(f.create_dataset("x", data=cells, compression="gzip")[...], cells)
"""

VALUES = """
import hashlib, json, sys, tuff

with tuff.open(sys.argv[1]) as f, open(sys.argv[2]) as expected:
    for name, variable in json.load(expected)["variables"].items():
        for number, step in variable["steps"].items():
            x = f.step(int(number))[name]
            parts = x.blocks if variable["kind"] == "local_array" else [x]
            if variable["type"] not in ("string", "float128"):  # which have no bytes of their own
                digest = hashlib.sha256(b"".join(part[...].tobytes() for part in parts))
                assert digest.hexdigest() == step["sha256"], (name, number)
"""
DESCRIBED = sorted(
    x for x in Path("/corpus").glob("*.bp") if x.with_suffix(".expect.json").exists()
)


def test_the_system_is_old_and_bare():
    assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"
    files = [path for top in ("/lib64", "/usr", "/python") for path in Path(top).rglob("*")]
    names = {path.name for path in files if "site-packages" not in path.parts}
    assert "libc.so.6" in names
    assert not [
        name for name in names if re.match(r"lib(blosc|xxhash|zfp|zip|archive)|(.*-)?g?cc$", name)
    ]


def test_each_library_has_its_licence(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (metadata,) = (name for name in names if name.endswith(".dist-info/METADATA"))
        licences = email.message_from_bytes(archive.read(metadata)).get_all("License-File")
        assert all(archive.read(metadata.replace("METADATA", f"licenses/{x}")) for x in licences)
    libraries = {found[1] for name in names if (found := re.search(r"\.libs/lib([a-z]+\d*)", name))}
    assert libraries >= {"blosc", "blosc2", "xxhash", "zfp", "bz2", "zip", "archive"}
    for library in libraries:
        package = {"bz2": "bzip2", "z": "zlib-ng", "crypto": "openssl"}.get(library, library)
        assert any(re.match(rf"(lib|c-)?{package}-", path) for path in licences), library


@pytest.mark.parametrize(
    "parts",
    [
        [OPERATORS],
        [OPERATORS, PEERS, OPERATORS],
        [PEERS, OPERATORS, PEERS],
    ],
    ids=["alone", "before its peers", "after its peers"],
)
def test_every_operator(run, parts):
    run("python", "-c", "".join(parts))


@pytest.mark.parametrize("dataset", DESCRIBED, ids=lambda path: path.name)
def test_the_values_of_a_dataset(run, dataset):
    run("python", "-c", VALUES, dataset, dataset.with_suffix(".expect.json"))


def test_the_commands(run):
    sample = "/tests/bp/data/operators_v2102_bp5.bp"
    run("tuff", "convert", sample, "a.tuff")
    run("tuff", "diff", sample, "a.tuff")
    run("tuff", "verify", "a.tuff")
    run("tuff", "replay", "a.tuff", "b.tuff")
    assert run("tuff", "plot", "a.tuff", "blosc").endswith("blosc.png\n")
    assert Path("blosc.png").read_bytes().startswith(b"\x89PNG")
    assert "cmake.define.TUFF_HDF5=ON" in run("tuff", "convert", "a.tuff", "a.h5", status=1)


def test_it_has_the_plugin_for_paraview(run, prefix):
    plugin = Path(run("tuff", "plot", "--paraview-plugin").rstrip())
    assert plugin.is_relative_to(prefix) and "class TuffReader" in plugin.read_text()
