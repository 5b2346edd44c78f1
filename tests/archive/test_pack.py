"""tuff pack and tuff unpack."""

import json
import os
import pty
import resource
import shutil
import signal
import stat
import subprocess
import time
import unittest
import zipfile
from pathlib import Path

from harness import BP, GOLDEN, JOB, TUFF, Case, files_in, flip


class Packing(Case):
    def steps(self, path):
        listed = json.loads(self.tuff("ls", "--json", "-l", path).stdout)
        return [int(step) for step in listed["variables"]["number"]["steps"]]

    def test_every_kind_of_dataset_comes_back(self):
        adios = ("steps_v292_bp4", "steps_v292_bp5", "empty_v283_bp5", "warpxbtd_bp5_000000")
        for dataset in [*GOLDEN.glob("*.tuff"), *(BP / f"{name}.bp" for name in adios)]:
            with self.subTest(dataset.name):
                self.tuff("pack", "--force", dataset, "run.zip")
                facts = (self.tuff("ls", "-laD", path).stdout for path in ("run.zip", dataset))
                self.assertEqual(*facts)
                verdicts = (self.tuff("verify", p, status=None) for p in ("run.zip", dataset))
                self.assertEqual(*(done.returncode for done in verdicts))
                self.call("unzip", "-q", "run.zip")
                self.tuff("unpack", "run.zip", "back")
                back = files_in("back")
                self.assertEqual(back, files_in(dataset.name))
                if not (dataset / "tuff.lock").exists():  # else its last, open step is left out
                    self.assertEqual(back, files_in(dataset))
                shutil.rmtree("back")

    def test_it_is_zip64_and_stored_with_the_metadata_last(self):
        Path(self.copy("generations.tuff"), "zz notes.txt").write_text("mine")
        Path("run.tuff/plots").mkdir()
        self.assertIn("left out 1", self.tuff("pack", "run.tuff/", "run.zip").stderr)
        with zipfile.ZipFile("run.zip") as archive:
            self.assertIsNone(archive.testzip())
            members = sorted(archive.infolist(), key=lambda member: member.header_offset)
        self.assertEqual({member.compress_type for member in members}, {zipfile.ZIP_STORED})
        names = " ".join(member.filename.removeprefix("run.tuff/") for member in members)
        self.assertRegex(names, r"^(data\S+ )+zz notes.txt (meta\S+ )+index$")
        self.assertIn(b"PK\6\6", Path("run.zip").read_bytes()[-100:])

    def test_what_is_no_file_is_left_out_with_a_remark(self):
        os.mkfifo(self.copy() / "pipe")
        os.mknod("run.tuff/socket", stat.S_IFSOCK)
        os.mkdir("run.tuff/private", 0)
        os.symlink("nowhere", "run.tuff/input")
        self.assertIn("left out 4", self.tuff("pack", "run.tuff", "run.zip").stderr)
        self.tuff("unpack", "run.zip", "back")
        self.assertEqual(files_in("back"), files_in(GOLDEN / "blocks.tuff"))

    def test_libarchive_gets_the_fast_crc(self):
        said = self.call(
            TUFF, "pack", self.copy(), "a.zip", env={**os.environ, "LD_DEBUG": "bindings"}
        )
        self.assertRegex(said.stderr, r"libarchive\S* .* to \S*tuff-pack .*`crc32'")

    def test_names_of_any_kind(self):
        for name in ("a run é", os.fsdecode(b"\xff.tuff"), "-run", "._run", "a\\b"):
            with self.subTest(ascii(name)):
                self.call(TUFF, "pack", "-f", ".", "../run.zip", cwd=self.copy(to=name))
                self.assert_reads_alike("run.zip", f"./{name}")

    def test_standard_output_gets_the_same_bytes(self):
        self.tuff("pack", self.copy(), "run.zip")
        for target in ("-", "/dev/stdout"):
            piped = subprocess.check_output([TUFF, "pack", "run.tuff", target])
            self.assertEqual(piped, Path("run.zip").read_bytes())
        self.refused("pack run.tuff /dev/full", "No space left")

    def test_a_terminal_is_not_given_the_archive(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        done = subprocess.run([TUFF, "pack", self.copy(), "-"], stdout=theirs, stderr=theirs)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"is a terminal", os.read(ours, 999))

    def test_a_terminal_shows_progress(self):
        self.call(JOB, "run.tuff", "sync=none", "60")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        packer = self.start(TUFF, "pack", "run.tuff", "-", stderr=theirs)
        os.close(theirs)
        packer.stdout.read(1)
        time.sleep(0.6)  # a quick job shows nothing
        packer.communicate()
        self.assertRegex(os.read(ours, 999), rb"packing: .* of .*%")

    def test_a_link_is_written_where_it_leads(self):
        os.symlink("run.zip", "link.zip")
        self.refused(f"pack {self.copy()} link.zip", "exists")
        Path("run.zip").touch()
        self.tuff("pack", "--force", "run.tuff", "link.zip")
        self.assertTrue(os.path.islink("link.zip"))
        self.assert_reads_alike("run.zip", "run.tuff")

    def test_nothing_is_overwritten_unasked(self):
        self.tuff("pack", self.copy(), "run.zip")
        before = files_in("run.tuff"), Path("run.zip").read_bytes()
        self.refused("pack run.tuff run.zip", "--force")
        self.refused("pack -f run.tuff run.tuff/index", "lie in it")
        self.refused("pack -f run.tuff .", "is a directory")
        self.refused("pack run.tuff new/", "give that of the archive", status=2)
        self.refused("pack -f run.zip run.zip", "run.zip")
        self.refused("pack run.zip again.zip", "not an archive")
        self.refused("pack -f missing run.zip", "missing")
        self.refused("unpack run.zip run.tuff", "exists")
        self.refused("unpack run.tuff other.tuff", "no ZIP file")
        self.assertEqual((files_in("run.tuff"), Path("run.zip").read_bytes()), before)
        self.assert_folder_has("run.tuff", "run.zip")

    def test_damage_stops_it_wherever_verify_finds_any(self):
        for name in ("blocks.tuff", "pieces.tuff", "rolled_with_sharing.tuff"):
            stopped = 0
            for path in self.copy(name, name).iterdir():
                size = path.stat().st_size
                for offset in (size // 3, size - 20):
                    flip(path, offset)
                    if self.tuff("verify", name, status=None).returncode:
                        self.refused(f"pack {name} run.zip", "tuff verify")
                        stopped += 1
                    flip(path, offset)
            self.assertGreater(stopped, 4)
            shutil.rmtree(name)
            self.assert_folder_has()

    def test_a_stream_that_fails_is_no_archive(self):
        self.call(JOB, "run.tuff", "sync=none", "40")
        flip("run.tuff/data.1.0", 39 * 65536)
        done = subprocess.run([TUFF, "pack", "run.tuff", "-"], capture_output=True)
        self.assertEqual(done.returncode, 1)
        Path("part.zip").write_bytes(done.stdout)
        self.refused("ls part.zip", "cut short")

    def test_a_full_disk_leaves_nothing(self):
        self.tuff("pack", self.copy(), "run.zip")
        before = Path("run.zip").read_bytes()

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

        for line in ("pack -f run.tuff run.zip", "unpack run.zip back"):
            done = self.call(TUFF, *line.split(), status=1, preexec_fn=limit)
            self.assertIn("File too large", done.stderr)
        self.assert_folder_has("run.tuff", "run.zip")
        self.assertEqual(Path("run.zip").read_bytes(), before)

    def test_a_signal_leaves_nothing(self):
        with open(self.copy() / "huge", "wb") as huge:
            huge.truncate(1 << 33)
        packer = self.start(TUFF, "pack", "run.tuff", "run.zip", stderr=subprocess.DEVNULL)
        while len(os.listdir()) == 1 and packer.poll() is None:
            time.sleep(0.001)
        packer.terminate()
        self.assertEqual(packer.wait(), -signal.SIGTERM)
        self.assert_folder_has("run.tuff")

    def test_a_live_dataset_is_taken_as_of_its_last_commit(self):
        kept = {"": range(40), "keep_last=30,incremental=on": range(10, 40)}
        for options, steps in kept.items():
            with self.subTest(options):
                job = self.start(JOB, "run.tuff", options, "static", "40", "plain", "wait", "35")
                job.stdout.readline()
                packer = self.start(TUFF, "pack", "run.tuff", "-", stderr=subprocess.PIPE)
                first = packer.stdout.read(1)  # the pipe now holds it up, while the job goes on
                job.communicate(b"\n")
                self.assertEqual(job.returncode, 0)
                Path("run.zip").write_bytes(first + packer.stdout.read())
                self.assertIn(b"its steps up to 39", packer.stderr.read())
                self.assertEqual(packer.wait(), 0)
                self.assertEqual(self.steps("run.zip"), list(steps))
                self.tuff("verify", "run.zip")

                shutil.rmtree("run.tuff")
                self.tuff("unpack", "run.zip", "run.tuff")
                self.call(JOB, "run.tuff", "", "1")
                self.assertEqual(self.steps("run.tuff"), [*steps, 40])
                self.tuff("verify", "run.tuff")
                shutil.rmtree("run.tuff")

    def test_it_keeps_up_with_a_rolling_writer(self):
        job = self.start(JOB, "run.tuff", "keep_last=2", "2", "wait", "100000000")
        job.stdout.readline()
        os.write(job.stdin.fileno(), b"\n")
        for _ in range(10):
            self.tuff("pack", "-f", "run.tuff", "run.zip")
            self.tuff("verify", "run.zip")
            self.assertEqual(len(self.steps("run.zip")), 2)

    def test_an_hdf5_file_keeps_its_marker(self):
        marker = next((GOLDEN / "hdf5").glob("*.h5"))
        self.tuff("pack", marker, "run.zip")
        self.assert_reads_alike("run.zip", marker)
        self.call("unzip", "-q", "run.zip")
        self.assertEqual(self.tuff("unpack", "run.zip", "other.h5").stderr, "")
        self.assert_folder_has(
            "run.zip", marker.name, f"{marker.name}.tuff", "other.h5", "other.h5.tuff"
        )
        self.assert_reads_alike(marker.name, "other.h5")

    def test_unpack_says_why_it_takes_no_stream(self):
        for name in ("-", "/dev/stdin"):
            done = self.call(TUFF, "unpack", name, "back", status=1, input="PK")
            self.assertIn("save it as a file first", done.stderr)
        Path("run.zip").write_text("<html>")
        self.refused("unpack run.zip back", "it is no ZIP file")

    def test_unpack_checks_each_crc(self):
        self.tuff("pack", self.copy(), "run.zip")
        flip("run.zip", 200)
        self.refused("unpack run.zip back", "data.1.0", "CRC")
        self.assert_folder_has("run.tuff", "run.zip")

    def test_no_name_leads_outside_the_target(self):
        os.makedirs("a/b")
        members = files_in(GOLDEN / "blocks.tuff")
        for folder in ("", "../", f"{os.getcwd()}/", "..\\..\\"):
            with zipfile.ZipFile("run.zip", "w") as archive:
                for name, data in {**members, "../out": "x", "..": "x", "c/../../d": "x"}.items():
                    archive.writestr(zipfile.ZipInfo(folder + name), data)
            self.assertIn("left out 2", self.tuff("unpack", "run.zip", "a/b/back").stderr)
            self.assertEqual(files_in("a/b/back"), members)
            shutil.rmtree("a/b/back")
            self.assertEqual(sorted(map(str, Path().rglob("*"))), ["a", "a/b", "run.zip"])


if __name__ == "__main__":
    unittest.main()
