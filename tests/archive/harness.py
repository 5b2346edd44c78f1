"""Runs the tuff command in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

TUFF, JOB = os.environ["TUFF"], os.environ["JOB"]
GOLDEN, BP = Path(__file__).parents[1] / "golden/v1", Path(__file__).parents[1] / "bp/data"


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def flip(path, offset):
    damaged = bytearray(Path(path).read_bytes())
    damaged[offset] ^= 1
    Path(path).write_bytes(damaged)


class Case(unittest.TestCase):
    maxDiff = 2000
    scratch_parent = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(dir=self.scratch_parent)
        self.addCleanup(scratch.cleanup)
        os.chdir(scratch.name)

    def call(self, *command, status=0, **arguments):
        done = subprocess.run(
            command, capture_output=True, timeout=200, errors="surrogateescape", **arguments
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}: {done.stdout}{done.stderr}")
        return done

    def tuff(self, *words, status=0):
        return self.call(TUFF, *words, status=status)

    def refused(self, line, *words, status=1):
        said = self.tuff(*line.split(), status=status).stderr
        for word in words:
            self.assertIn(word, said)

    def start(self, *command, **arguments):
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **arguments
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def copy(self, name="blocks.tuff", to="run.tuff"):
        return Path(shutil.copytree(GOLDEN / name, to))

    def assert_reads_alike(self, archive, dataset):
        """With every value, attribute and block."""
        self.assertEqual(*(self.tuff("ls", "-laDd", path).stdout for path in (archive, dataset)))

    def assert_folder_has(self, *names):
        self.assertEqual(sorted(os.listdir()), sorted(names))
