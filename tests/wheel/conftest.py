"""`./run test-wheel` starts these tests in a system of their own, with the wheel in /dist."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def wheel():
    (path,) = Path("/dist").glob("*.whl")
    return path


@pytest.fixture(scope="session")
def prefix(wheel, tmp_path_factory):
    """A virtual environment with the wheel."""
    folder = tmp_path_factory.mktemp("env")
    venv.create(folder, system_site_packages=True, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-index", wheel], check=True)
    return folder


@pytest.fixture
def run(prefix, tmp_path, monkeypatch):
    """Runs a program of that environment, and returns all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(program, *words, status=0, **settings):
        command = [prefix / "bin" / program, *words]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
