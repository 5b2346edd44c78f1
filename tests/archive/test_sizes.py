"""Archives beyond the limits of plain ZIP."""

import ctypes
import fcntl
import os
import resource
import unittest
import zipfile
from zlib import crc32

from harness import TUFF, Case

F_SETPIPE_SZ, splice = 1031, ctypes.CDLL(None).splice  # Python has these from 3.10 on


class Sizes(Case):
    scratch_parent = "/dev/shm"  # where reading a hole fills no cache

    def test_over_4_gib(self):
        """The first subfile is padded, so that the others lie beyond it. The padding takes no disk,
        and most of it goes from the pipe straight to /dev/null."""
        padding = (1 << 32) - 1  # the period of CRC-32, so these zeros do not change it
        data = (self.copy() / "data.1.0").read_bytes()
        os.truncate("run.tuff/data.1.0", len(data) + padding)
        packer = self.start(TUFF, "pack", "run.tuff", "-", bufsize=0)
        fcntl.fcntl(pipe := packer.stdout.fileno(), F_SETPIPE_SZ, 1 << 20)
        with open("run.zip", "wb") as out, open(os.devnull, "wb") as nowhere:
            while out.tell() < 2 * len(data):
                self.assertTrue(out.write(packer.stdout.read(1 << 16)))
            while left := padding - out.tell():
                skipped = splice(pipe, None, nowhere.fileno(), None, ctypes.c_size_t(left), 0)
                self.assertGreater(skipped, 0)
                out.seek(skipped, os.SEEK_CUR)
            out.write(packer.stdout.readall())
        self.assertEqual(packer.wait(), 0)
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 100 << 10)
        self.assert_reads_alike("run.zip", "run.tuff")
        with zipfile.ZipFile("run.zip") as archive:
            padded = archive.getinfo("run.tuff/data.1.0")
            self.assertEqual((padded.file_size, padded.CRC), (len(data) + padding, crc32(data)))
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
        self.assertRegex(self.call("unzip", "-Zt", "run.zip").stdout, f"^{66000 + own} files")
        self.assertEqual(self.call("unzip", "-p", "run.zip", "*/a65999").stdout, "run.tuff/a65000")


if __name__ == "__main__":
    unittest.main()
