"""From the tree to an sdist, a wheel and a new environment. It needs no index."""

import os
import sys
import venv
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, output_of

pytestmark = pytest.mark.install

PROGRAM = """
import importlib.metadata, pathlib, sys, tuff
assert tuff.__file__.startswith(sys.prefix)
assert tuff.__version__ == importlib.metadata.version("tuff-io")
assert pathlib.Path(tuff.__file__).with_name("py.typed").exists()
with tuff.open("a.tuff", "w", options="operator=blosc") as f:
    f["x"] = [1, 2]
assert tuff.open("a.tuff").step(0)["x"][::-1].tolist() == [2, 1]
"""


def build(kind, source, into, **settings):
    code = f"import scikit_build_core.build as b; b.build_{kind}({str(into)!r})"
    output_of(sys.executable, "-c", code, cwd=source, env={**os.environ, **settings})


def test_an_sdist_builds_a_wheel_that_works(tmp_path, monkeypatch):
    monkeypatch.delenv("TUFF_LIBRARY")
    build("sdist", ROOT, tmp_path)
    (sdist,) = tmp_path.glob("*.tar.gz")
    output_of("tar", "xf", sdist)
    source = sdist.name.removesuffix(".tar.gz")
    build("wheel", source, tmp_path, SKBUILD_CMAKE_BUILD_TYPE="None")  # no -O3 or -g: it is faster
    (wheel,) = tmp_path.glob("*.whl")

    venv.create("env")
    programs = Path("env/bin").resolve()
    python, command = programs / "python", programs / "tuff"
    output_of(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    (packages,) = Path("env/lib").glob("python*/site-packages")
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / folder.name).symlink_to(folder)

    output_of(python, "-c", PROGRAM)
    output_of(command, "convert", "a.tuff", "b.tuff")
    output_of(command, "diff", "a.tuff", "b.tuff")
    assert "{2} = 1 / 2" in output_of(command, "ls", "-l", "b.tuff")
    assert "--blocks" in output_of(command, "plot", "--help", env={"PATH": "."})
    with pytest.raises(AssertionError, match="pip install matplotlib"):
        output_of(command, "plot", "a.tuff", "x")
    with pytest.raises(AssertionError, match=r"pip install .*cmake\.define\.TUFF_HDF5=ON"):
        output_of(command, "convert", "a.tuff", "a.h5")
    compiled = ("bin/tuff", "libtuff.so", "libexec/tuff/tuff-convert")
    needed = output_of("ldd", *(packages / "tuff" / name for name in compiled))
    assert "libblosc" in needed
    assert "libmpi" not in needed
    assert "libhdf5" not in needed


def test_missing_headers_are_named(tmp_path):
    with pytest.raises(AssertionError, match="apt install pkg-config libblosc-dev libxxhash-dev"):
        build("wheel", ROOT, tmp_path, PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="")
