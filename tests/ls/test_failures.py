"""The tuff command's usage errors, and tuff ls with bad input, damage and lost output."""

import json
import signal
import subprocess
import unittest

from harness import TUFF, Case


class Failures(Case):
    def assert_fails(self, done, status, words):
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(words, done.stderr)

    def damage(self, marker):
        hit = False
        for path in self.dataset("marked").iterdir():
            old = path.read_bytes()
            hit |= marker in old
            path.write_bytes(old.replace(marker, marker.upper(), 1))
        self.assertTrue(hit)

    def test_commands(self):
        self.assertRegex(self.tuff("--version").stdout, r"^tuff \d+\.\d+\.\d+\nbuilt with: blosc")
        self.assertIn("\n  ls ", self.tuff("--help").stdout)
        self.assertIn("-s, --start LIST", self.tuff("ls", "-h").stdout)
        self.assertEqual(self.tuff("help", "ls").stdout, self.tuff("ls", "--help").stdout)
        self.assert_fails(self.tuff(), 2, "Usage: tuff COMMAND")
        self.assert_fails(self.tuff("ls"), 2, "tuff ls: no dataset given")
        for typed, meant in [
            ("LS", "ls"),
            ("list", "ls"),
            ("covnert", "convert"),
            ("conv", "convert"),
        ]:
            self.assert_fails(self.tuff(typed), 2, f"did you mean '{meant}'?")
        self.assert_fails(self.tuff("frob\033nicate"), 2, "unknown command 'frob\\x1bnicate'\n")

    def test_a_file_is_sent_to_convert(self):
        self.assert_fails(self.tuff("ls", __file__), 1, "`tuff convert` reads HDF5")

    def test_usage(self):
        for arguments, words in [
            ("--jason", "option '--jason'"),
            ("-lq", "option '-q'"),
            ("--json=1", "'--json' takes no value"),
            ("-s", "'-s' needs a value"),
            ("-e '('", "not a regular expression"),
            ("-n -1", "--columns '-1'"),
            ("-n six", "--columns 'six'"),
            ("-c 9223372036854775808", "too large"),
            ("-c " + "1," * 34, "more numbers"),
            *(
                (f"-s {start}", "whole numbers")
                for start in ("1.5", "1e3", "1:3", "1-3", "1,,3", "x")
            ),
            *(
                (f"-f '{form}'", "a conversion is")
                for form in ("%n", "%", "%*d", "%1$d", "%p", "%.*f")
            ),
            ("-f %99999999999d", "at most 9999"),
            ("-f .3f", "needs a conversion"),
            ("-f %d%d%d", "one conversion"),
        ]:
            with self.subTest(arguments):
                done = self.run_ls(f"kinds -d {arguments}")
                self.assert_fails(done, 2, words)
                self.assertEqual(done.stdout, "")

    def test_selection_outside(self):
        for arguments, words in [
            ("-s 3", "it is in 2 steps from 0 to 2"),
            ("-c 3", "it is in 2 steps from 0 to 2"),
            ("-s 0,3", "leave the shape {3, 4}"),
            ("-s 0,-4", "leave the shape {3, 4}"),
            ("-s 0,1 -c 1,9223372036854775807", "leave the shape {3, 4}"),
            ("-s 0,-9223372036854775808 -c 1,-9223372036854775808", "leave the shape {3, 4}"),
        ]:
            done = self.run_ls(f"kinds -d grid {arguments}")
            self.assert_fails(done, 1, words)
            self.assertEqual(done.stdout, "  int32_t  grid    2*{3, 4}\n\n")

    def test_nothing_there(self):
        self.assert_fails(self.run_ls("kinds cycle"), 1, "no variable matches 'cycle'")
        kept = self.scratch / "kept"
        kept.write_text("kept")
        for path in (self.scratch / "missing", self.scratch, kept):
            self.assert_fails(self.tuff("ls", path, "-o", kept), 1, str(path))
        self.assertEqual(kept.read_text(), "kept")

    def test_unclosed(self):
        done = self.run_ls("unclosed")
        self.assert_fails(done, 0, "is not closed")
        self.assertEqual(len(done.stdout.splitlines()), 3)

    def test_damaged_step(self):
        self.damage(b"second-name")
        done = self.run_ls("marked")
        self.assert_fails(done, 1, "step 1: ")
        self.assertEqual(
            done.stdout, "  int8_t   first-name  {4096}\n  int8_t   third-name  {4096}\n"
        )
        document = json.loads(self.run_ls("marked --json").stdout)
        self.assertEqual((len(document["variables"]), document["errors"]), (2, 1))

    def test_damaged_values(self):
        self.damage(b"payload 1")
        done = self.run_ls("marked -dSy")
        self.assert_fails(done, 1, 'step 1: variable "second-name": ')
        rows = [row for row in done.stdout.splitlines() if row.startswith('"')]
        self.assertEqual(rows, ['"payload 0"', '"payload 2"'])
        variables = json.loads(self.run_ls("marked -d --json").stdout)["variables"]
        data = variables["second-name"]["steps"]["1"]["data"]
        self.assertEqual((data["values"], "error" in data), ([], True))

    def test_full_disk(self):
        for line in ("kinds", "large -d huge", "large -d --json huge"):
            with open("/dev/full", "w") as full:
                self.assert_fails(self.run_ls(line, stdout=full), 1, "No space left on device")
        self.assert_fails(self.run_ls(f"kinds -o '{self.scratch}/no/file'"), 1, "cannot write to")

    def test_closed_pipe(self):
        """The variable has 2**60 cells, so this also shows that a dump streams."""
        with subprocess.Popen(
            [TUFF, "ls", "-dy", self.dataset("large"), "huge"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            restore_signals=False,
        ) as process:
            process.stdout.readline()
            self.assertEqual(process.stdout.readline(), b"7 0 0 0 0 0\n")
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", -signal.SIGPIPE))


if __name__ == "__main__":
    unittest.main()
