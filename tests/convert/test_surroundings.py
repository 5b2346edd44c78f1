"""The commands under a job's environment and limits, and with files that they cannot read."""

import contextlib
import fcntl
import os
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from harness import TUFF, Case

F_SETPIPE_SZ = 1031  # fcntl has it from Python 3.10 on
FIELD = "array x float64 20000; put 0 20000 1"


def under(options):
    return {"env": {**os.environ, "TUFF_OPTIONS": options}}


class Environment(Case):
    def test_damage_is_not_copied_or_compared(self):
        self.write("a.tuff", FIELD)
        with next((self.scratch / "a.tuff").glob("data.*")).open("r+b") as data:
            data.seek(80000)
            data.write(b"damage")
        careless = under("threads=2, Verify = off")
        for out in "b.tuff", "b.bp":
            self.refused(f"a.tuff {out}", "checksum", **careless)
        self.assertIn("checksum", self.tuff("diff a.tuff a.tuff", 2, **careless).stderr)
        self.tuff("verify a.tuff", 1, **careless)
        self.tuff("recover a.tuff c.tuff", 1, **careless)

    def test_gaps_are_no_errors(self):
        self.write("a.tuff", "array x int8 3; put 0 1 1")
        self.tuff("diff a.tuff a.tuff", **under("gaps=error"))

    def test_flags_hold_and_the_rest_is_retuned(self):
        self.write("a.tuff", FIELD)
        for flags, environment, operator in [
            ("-o operator=blosc", "operator=none", "blosc"),
            ("-o operator=blosc", "level=0", "blosc"),
            ("-o codec=zstd", "trace=off, Operator=none", "blosc"),
            ("-o ' OPERATOR = none'", "operator=blosc", "none"),
            ("-o operator=none", "codec=zstd", "none"),
            ("-o tile=1KiB", "operator=blosc", "blosc"),
            ("", "operator=blosc", "blosc"),
            ("", "operator=none; ./b.tuff: operator=blosc; a, new: operator=none", "blosc"),
            ("-o operator=none", "threads=1\nb*: operator=blosc,trace=off; *: codec=zstd", "none"),
        ]:
            for command in "convert", "replay":
                with self.subTest(command=command, flags=flags, environment=environment):
                    self.tuff(f"{command} -f a.tuff b.tuff {flags}", **under(environment))
                    step = self.ls("-D b.tuff")["variables"]["x"]["steps"]["0"]
                    self.assertEqual(step["block_details"][0]["operator"], operator)
                    self.assertEqual(step["stored_bytes"] < 160000, operator == "blosc")
        self.tuff("convert -f a.tuff b.tuff -o trace=on", **under("trace=off"))
        self.assertTrue(any((self.scratch / "b.tuff").glob("trace.*")))


class Descriptors(Case):
    def limited(self, line):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))

        self.tuff(line, preexec_fn=limit)

    def test_many_subfiles_and_inputs(self):
        self.helper("write_ranks", "a.tuff", "40")
        self.assertEqual(len(list((self.scratch / "a.tuff").glob("data.*"))), 40)
        outputs = ["b.tuff", "b.bp"] + ["b.h5"] * (os.environ["HDF5"] == "1")
        for out in outputs:
            with self.subTest(out):
                self.limited(f"convert a.tuff {out}")
                self.limited(f"convert a.tuff {out} -f")
                self.limited(f"diff a.tuff {out}")
        self.limited("diff a.tuff a.tuff")
        self.limited(f"convert {' '.join(['a.tuff', *outputs] * 25)} all.tuff -v x")
        self.assertEqual(self.ls("all.tuff")["steps"], 25 * 2 * (1 + len(outputs)))


def child_of(parent):
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # it has ended
            if int(path.read_text().rpartition(")")[2].split()[1]) == parent:
                return int(path.parent.name)
    raise AssertionError("it has no child")


class Endings(Case):
    def start_diff(self):
        """Returns once it has begun to print more than its pipe holds."""
        self.write("a.tuff", ";".join(f"attribute {'n' * 4000}{i} int8 0 1" for i in range(9)))
        self.write("b.tuff", "")
        reading, writing = os.pipe()
        fcntl.fcntl(writing, F_SETPIPE_SZ, 4096)
        command = [TUFF, "diff", "a.tuff", "b.tuff"]
        process = subprocess.Popen(
            command, cwd=self.scratch, stdout=writing, stderr=subprocess.PIPE
        )
        os.close(writing)
        os.read(reading, 1)
        return process, reading

    def test_diff_outlives_a_crash(self):
        process, reading = self.start_diff()
        self.addCleanup(os.close, reading)
        worker = child_of(process.pid)
        resource.prlimit(worker, resource.RLIMIT_CORE, (0, 0))
        os.kill(worker, signal.SIGABRT)
        self.assertIn(b"Aborted while reading a.tuff or b.tuff", process.communicate()[1])
        self.assertEqual(process.returncode, 2)

    def test_a_closed_pipe_ends_diff_quietly(self):
        process, reading = self.start_diff()
        os.close(reading)
        self.assertEqual((process.communicate()[1], process.returncode), (b"", -signal.SIGPIPE))


class ClassicNetcdf(Case):
    def test_every_command_names_it(self):
        self.write("a.tuff", FIELD)
        lines = ["convert old.nc b.tuff", "convert a.tuff old.nc b.bp", "diff a.tuff old.nc"]
        lines += [f"{name} old.nc" for name in ["ls", "verify", "status", "profile", "trace"]]
        lines += ["recover old.nc b.tuff", "replay old.nc b.tuff", "replay --emit-c old.nc"]
        lines += ["inspect old.nc"]
        for version, line in zip(b"\1\2\5" * len(lines), lines):
            with self.subTest(line):
                (self.scratch / "old.nc").write_bytes(b"CDF" + bytes([version]) + bytes(28))
                done = self.run_program(TUFF, *line.split())
                self.assertNotEqual(done.returncode, 0)
                self.assertRegex(done.stderr, "netCDF-3.*nccopy -k nc4")


if __name__ == "__main__":
    unittest.main()
