"""Both promises, against a built release: check_release.py RELEASE_TREE BUILD

`./run release` runs this. It is no part of CI, since it builds and tests tuff a second time.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import tuff

RELEASE, BUILD = map(Path, sys.argv[1:])
OLD, NEW = RELEASE / "build/bin/tuff", BUILD / "bin/tuff"
LIBRARIES = str(Path(os.environ["TUFF_LIBRARY"]).parent)
GOLDEN = Path(__file__).resolve().parents[1] / "golden/v1"

# These assert that something is absent which a later release may add, or a result that was wrong.
OUTDATED_PROGRAMS = {
    "api_bad_reads": "that tuff_step_info has no further field",
    "query_outlines": "that tuff_outline has no further field",
}
REFUSAL = "test_writing.py::test_what_is_refused_changes_nothing"
OUTDATED_PYTHON = {
    "test_indexing.py::test_other_indices_are_refused": "that lists and masks are no indices",
    "test_xarray.py::test_what_came_from_netcdf": "that a dimension's variable is no coordinate",
    f"{REFUSAL}[array of strings]": "that an array of strings cannot be written",
    f"{REFUSAL}[matrix as attribute]": "that an attribute has at most one dimension",
}


def run(*command, **arguments):
    return subprocess.run(command, capture_output=True, text=True, **arguments)


def check_programs():
    environment = {**os.environ, "LD_LIBRARY_PATH": LIBRARIES}
    names = [
        path.name
        for folder in ("tests", "examples")
        for path in (RELEASE / "build" / folder).rglob("*")
        if path.is_file()
        and os.access(path, os.X_OK)
        and f"{LIBRARIES}/libtuff" in run("ldd", path, env=environment).stdout
        and path.name not in OUTDATED_PROGRAMS
    ]
    command = ["ctest", "--output-on-failure", "--no-tests=error", "-R", f"^({'|'.join(names)})"]
    subprocess.run(command, cwd=RELEASE / "build", env=environment, check=True)


def check_python():
    left_out = [f"--deselect=tests/python/{name}" for name in OUTDATED_PYTHON]
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-m", "not install", *left_out]
    environment = {**os.environ, "TUFF": str(NEW), "WITH_HDF5": "1"}
    subprocess.run(command, cwd=RELEASE, env=environment, check=True)


def check_dataset(golden, copy):
    """The release copies it exactly, or says why not. What it wrote then takes another step."""
    done = run(OLD, "convert", golden, copy)
    if done.returncode != 0:
        assert "needs a newer tuff" in done.stderr, done.stderr
        assert not copy.exists()
        return "refused: " + done.stderr.strip().rsplit(": ", 1)[-1]
    compared = run(NEW, "diff", golden, copy)
    assert compared.returncode == 0, compared.stdout + compared.stderr
    with tuff.open(copy, "a") as writer:
        writer["appended"] = step = writer.step
    with tuff.open(copy) as reader:
        assert reader.verify() == [] and reader.step(step)["appended"][()] == step
    return "read, written again, and appended to"


with tempfile.TemporaryDirectory() as folder:
    for golden in sorted(GOLDEN.glob("*.tuff")):
        print(f"{golden.name}:", check_dataset(golden, Path(folder, golden.name)), flush=True)
for name, claim in {**OUTDATED_PROGRAMS, **OUTDATED_PYTHON}.items():
    print(f"skipped: {name} asserts {claim}", flush=True)
check_programs()
check_python()
