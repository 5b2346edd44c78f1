"""Archives beyond the limits of plain ZIP."""

import fcntl
import os
import resource
import unittest
import zipfile

from harness import TUFF, Case


class Sizes(Case):
    scratch_parent = "/dev/shm"  # where reading a hole fills no cache

    def test_over_4_gib(self):
        """The first subfile is padded, so that the others lie beyond it. Zeros take no disk."""
        os.truncate(self.copy() / "data.1.0", (1 << 32) + 99)
        packer = self.start(TUFF, "pack", "run.tuff", "-")
        fcntl.fcntl(packer.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
        self.call("cp", "--sparse=always", "/dev/stdin", "run.zip", stdin=packer.stdout)
        self.assertEqual(packer.wait(), 0)
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 100 << 10)
        self.assert_reads_alike("run.zip", "run.tuff")
        with zipfile.ZipFile("run.zip") as archive:
            self.assertEqual(archive.getinfo("run.tuff/data.1.0").file_size, (1 << 32) + 99)
            self.assertGreater(archive.getinfo("run.tuff/data.1.1").header_offset, 1 << 32)
        self.call("unzip", "-t", "run.zip", "-x", "*/data.1.0")

    def test_over_65535_members_and_more_than_can_be_open(self):
        own = len(os.listdir(self.copy()))
        for number in range(66000):
            if number % 1000 == 0:
                with open(first := f"run.tuff/a{number}", "w") as note:
                    note.write(first)
            else:
                os.link(first, f"run.tuff/a{number}")

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

        self.call(TUFF, "pack", "run.tuff", "run.zip", preexec_fn=limit)
        self.assert_reads_alike("run.zip", "run.tuff")
        with zipfile.ZipFile("run.zip") as archive:
            self.assertEqual(len(archive.namelist()), 66000 + own)
            self.assertEqual(archive.read("run.tuff/a65999"), b"run.tuff/a65000")


if __name__ == "__main__":
    unittest.main()
