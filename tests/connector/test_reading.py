"""Datasets that were not written through HDF5, and damage."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from harness import HERE, TOOLS, Case, dump, h5py, run, tuff

sys.path.append(str(HERE.parent / "remote"))
import servers

GOLDEN, BP = HERE.parent / "golden" / "v1", HERE.parent / "bp" / "data"
SAMPLES = [
    *(GOLDEN / f"{name}.tuff" for name in ("types", "blocks", "no_steps", "rolled")),
    *(BP / f"{name}.bp" for name in ("steps_v292_bp4", "types_v283_bp5", "warpxbtd_bp5_000000")),
]


def contents(path):
    def note(name, item):
        found[name] = {
            key: (item.attrs.get_id(key).dtype, repr(v)) for key, v in item.attrs.items()
        }
        if isinstance(item, h5py.Dataset):
            corner = tuple(slice(0, 20, 2) for _ in item.shape)
            if item.ndim == 32:  # HDF5 1.14 crashes on such a selection in the converted file
                corner = (0,) * item.ndim
            found[name][None] = item.dtype, item.shape, repr(np.asarray(item[corner]).tolist())

    found = {}
    with h5py.File(path) as file:
        note("/", file)
        file.visititems(note)
    return found


def flip(path, fraction):
    damaged = bytearray(path.read_bytes())
    damaged[int(len(damaged) * fraction)] ^= 1
    path.write_bytes(damaged)


class Reading(Case):
    def test_the_hierarchy_is_that_of_convert(self):
        for sample in SAMPLES:
            with self.subTest(sample.name):
                tuff("convert", "--force", sample, self.path)
                self.assertEqual(contents(sample), contents(self.path))
        self.assert_same(dump(SAMPLES[-1]), dump(self.path, native=True))
        self.assertIn("/data/0/fields", run(TOOLS / "h5ls", "-r", SAMPLES[-1]))

    def test_archives_are_read_in_place_and_never_changed(self):
        with h5py.File(self.path, "w") as file:
            file.create_dataset("group/x", data=np.arange(6.0).reshape(2, 3)).attrs["unit"] = "m"
        archive = self.folder / "run.zip"
        for dataset in (SAMPLES[1], SAMPLES[-1], self.path):
            tuff("pack", "--force", dataset, archive)
            self.assertEqual(contents(archive), contents(dataset))
        tuff("convert", archive, self.folder / "plain.h5")
        self.assert_same(dump(archive), dump(self.folder / "plain.h5", native=True))
        with self.assertRaisesRegex(OSError, "changing an archive"):
            h5py.File(archive, "r+")
        tuff("unpack", archive, self.folder / "back.h5")
        with h5py.File(self.folder / "back.h5", "r+") as file:
            file["group/x"][0, 0] = 7
            self.assertEqual(file["group/x"][0].tolist(), [7, 1, 2])

    def test_urls(self):
        with h5py.File(self.path, "w") as file:
            file.create_dataset("group/x", data=np.arange(30.0)).attrs["unit"] = "m"
        shutil.copytree(SAMPLES[-1], self.folder / "run.bp")
        tuff("pack", f"{self.path}.tuff", self.folder / "file.zip")
        for name in ("rolled_with_sharing", "shared"):  # incremental, with gaps and without
            tuff("pack", GOLDEN / f"{name}.tuff", self.folder / f"{name}.zip")
        servers.forget_surroundings()
        url = self.enterContext(servers.nginx(self.folder, self.folder))
        for name in ("file.h5.tuff", "file.zip", "run.bp"):
            self.assertEqual(contents(f"{url}/{name}"), contents(self.folder / name))
        for name in ("rolled_with_sharing", "shared"):
            self.assertEqual(contents(f"{url}/{name}.zip"), contents(GOLDEN / f"{name}.tuff"))
        with self.assertRaisesRegex(OSError, "URL"):
            h5py.File(f"{url}/file.zip", "r+")
        with self.assertRaisesRegex(OSError, "404") as missing:
            h5py.File(f"{url}/run: 1.zip?key=hidden")
        self.assertEqual(str(missing.exception).count(url), 1, missing.exception)
        self.assertNotIn("hidden", str(missing.exception))

    def test_what_is_left_out_is_named(self):
        said = run(TOOLS / "h5ls", "-r", BP / "struct_v2121_bp5.bp")
        remarks = [line for line in said.split("\n") if line.startswith("tuff: ")]
        self.assertRegex(remarks[0], r"bp5\.bp: left out \S+: .* struct")
        self.assertEqual(len(remarks), len(set(remarks)))

    def test_strings_keep_their_shape(self):
        with h5py.File(self.path, "w", driver="core") as file:
            file["words"] = np.array([["a", "b", "c"], ["d", "e", "f"]], h5py.string_dtype())
            file.create_dataset("none", (0, 2), h5py.string_dtype())
        tuff("convert", self.path, self.folder / "words.tuff")
        self.assertEqual(contents(self.folder / "words.tuff"), contents(self.path))
        with h5py.File(self.folder / "words.tuff") as file:
            both = np.zeros((3, 4), object)
            both[1:, 1:] = file["words"]
            self.assertEqual(file["words"][1, 1:].tolist(), both[2, 2:].tolist())

    def test_such_a_dataset_cannot_be_changed(self):
        with self.assertRaisesRegex(OSError, "not written through HDF5"):
            h5py.File(SAMPLES[0], "r+")
        with self.assertRaisesRegex(OSError, "dataset"):
            h5py.File(self.folder)
        self.assertEqual(os.listdir(self.folder), [])

    def test_damage_fails_only_the_reads_that_need_its_tile(self):
        cells = np.arange(100_000.0)
        with h5py.File(self.path, "w") as file:
            file["x"] = cells
        foreign = self.folder / "foreign.tuff"
        tuff("convert", self.path, foreign)
        for path, directory in (self.path, Path(f"{self.path}.tuff")), (foreign, foreign):
            flip(directory / "data.1.0", 0.5)
            with h5py.File(path) as file:
                x = file["x"]
                for index in np.s_[:30_000], np.s_[::99_999], [5, 6, 99_000], cells % 99_000 < 9:
                    self.assertEqual(x[index].tolist(), cells[index].tolist())
                with self.assertRaisesRegex(OSError, r"/x: .*data\.1\.0: tile 6 .* checksum"):
                    x[40_000:60_000]
