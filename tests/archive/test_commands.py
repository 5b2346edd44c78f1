"""The other commands on archives, and archives that other programs made."""

import os
import shutil
import subprocess
import unittest
import zipfile
from pathlib import Path

from harness import BP, GOLDEN, Case, files_in, flip


class Commands(Case):
    def test_those_that_read_say_what_they_say_of_the_directory(self):
        self.tuff("pack", self.copy("traced.tuff"), "runs.zip")  # a name of the same length
        for line in ("ls -ld", "ls --where >0", "verify", "profile", "trace", "inspect --json"):
            with self.subTest(line):
                said = [self.tuff(*line.split(), path).stdout for path in ("run.tuff", "runs.zip")]
                self.assertEqual(said[1].replace("runs.zip", "run.tuff"), said[0])
        self.assertIn("closed", self.tuff("status", "runs.zip").stdout)
        self.assertEqual(
            *(self.tuff("inspect", f"{p}/meta.1").stdout for p in ("runs.zip", "run.tuff"))
        )
        self.tuff("convert", "runs.zip", "copy.tuff")
        self.tuff("diff", "runs.zip", "copy.tuff")
        self.tuff("diff", "runs.zip", GOLDEN / "types.tuff", status=1)
        if "Usage" in self.tuff("replay", "--help", status=None).stdout:
            self.tuff("replay", "runs.zip", "replayed.tuff")

    def test_those_that_write_refuse(self):
        self.tuff("pack", self.copy(), "run.zip")
        before = Path("run.zip").read_bytes()
        for path in ("run.zip", "run.zip/run.tuff"):
            self.refused(f"prune --keep-last 1 {path}", "tuff unpack")
            self.refused(f"recover {path} mended.tuff", "tuff unpack", status=3)
        self.refused("convert --force run.tuff run.zip", "suffix", status=2)
        self.assertEqual(Path("run.zip").read_bytes(), before)
        self.assert_folder_has("run.tuff", "run.zip")

    def test_damage_is_found_in_place(self):
        self.tuff("pack", self.copy(), "run.zip")
        flip("run.zip", Path("run.zip").read_bytes().index(b"TUFFDATA") + 33)
        self.assertIn("data.1.0", self.tuff("verify", "run.zip", status=1).stdout)
        self.refused("ls -d run.zip", "checksum")


class OfOtherPrograms(Case):
    def test_zip(self):
        self.copy(to="runs/first/run.tuff")
        Path("runs/README").write_text("beside it")
        ways = {
            "zip -0 -r run.zip runs": "a folder within folders",
            "zip -0 -j run.zip runs/first/run.tuff/*": "no folder",
            "zip -0 -r -fz run.zip runs": "ZIP64",
            "zip -0 -r - runs | cat >run.zip": "streamed",
            "echo hello | zip -0 -r -z run.zip runs": "with a comment",
            "zip -r inputs.zip runs && zip -0 -r run.zip runs inputs.zip": "with another inside",
        }
        for line, how in ways.items():
            with self.subTest(how):
                self.call(line, shell=True)
                self.assert_reads_alike("run.zip", "runs/first/run.tuff")
                os.remove("run.zip")

    def test_an_archive_among_the_members_is_not_followed(self):
        with zipfile.ZipFile("inputs.zip", "w") as inputs:
            for number in range(20):
                inputs.writestr(f"{number}", "x")
        with open("run.zip", "wb") as out, zipfile.ZipFile(out, "w") as archive:
            archive.writestr("first", "x")
            archive.start_dir = 1 << 30  # a hole, so that all of it would be too much to load
            for path in [*(GOLDEN / "blocks.tuff").iterdir(), Path("inputs.zip")]:
                archive.write(path, path.name)
        self.assert_reads_alike("run.zip", GOLDEN / "blocks.tuff")

    def test_several_datasets_are_told_apart_by_their_folders(self):
        self.copy(to="all/run.tuff")
        for name in ("steps_v292_bp4.bp", "steps_v292_bp5.bp"):
            shutil.copytree(BP / name, f"all/{name}")
        self.call("zip", "-0", "-r", "all.zip", "all")
        self.refused("ls all.zip", "3 datasets", "add one of these names")
        self.refused("ls all.zip/all/none", "no such dataset")
        for name in os.listdir("all"):
            self.assert_reads_alike(f"all.zip/all/{name}/", f"all/{name}")
        self.tuff("unpack", "all.zip/all/run.tuff", "back")
        self.assertEqual(files_in("back"), files_in("all/run.tuff"))

    def test_a_deflated_one_can_only_be_unpacked(self):
        self.call("zip", "-r", "run.zip", self.copy())
        self.refused("ls run.zip", "deflated", "`tuff unpack`", "`zip -0 -r`")
        self.refused("verify run.zip", "deflated", status=3)
        self.tuff("unpack", "run.zip", "back")
        self.assertEqual(files_in("back"), files_in("run.tuff"))

    def test_what_cannot_be_read_says_why(self):
        self.call("zip", "-0", "-r", "-P", "secret", "locked.zip", self.copy())
        self.refused("ls locked.zip", "encrypted")
        self.refused("unpack locked.zip back", "encrypted")

        os.rename("run.tuff/index", "index")
        self.call("zip", "-0", "-r", "headless.zip", "run.tuff")
        self.refused("ls headless.zip", "index")
        os.symlink("../index", "run.tuff/index")
        self.call("zip", "-0", "-r", "-y", "linked.zip", "run.tuff")
        self.refused("ls linked.zip", "symbolic link")
        self.refused("unpack linked.zip back", "symbolic link")

        self.call("zip", "-0", "other.zip", "index")
        self.refused("ls other.zip", "the archive holds none")
        zipfile.ZipFile("empty.zip", "w").close()
        self.refused("ls empty.zip", "the archive holds none")
        subprocess.run("zip -q0r - run.tuff | head -c 999 >cut.zip", shell=True, check=True)
        self.refused("ls cut.zip", "cut short")
        self.assertFalse(Path("back").exists())


if __name__ == "__main__":
    unittest.main()
