"""The same calls make the same file, natively and through the connector."""

import os
import sys

import numpy as np
from harness import HERE, TOOLS, Case, dump, h5py, run, tuff

SEEDS = range(int(os.environ.get("SEEDS", "2")))


class Twins(Case):
    def make(self, *command, **variables):
        """Runs the command in a folder for each, and compares what it prints."""
        folders = self.folder / "native", self.folder / "tuff"
        for folder in folders:
            folder.mkdir()
        want = run(*command, native=True, folder=folders[0]).splitlines()
        self.assert_same(want, run(*command, folder=folders[1], **variables).splitlines())
        return *folders, want

    def test_random_calls_of_h5py(self):
        natives, twins, said = self.make(sys.executable, HERE / "sequence.py", ".", 250, *SEEDS)
        self.assertGreater(sum(line.startswith("read ndarray") for line in said), 10)
        for seed in SEEDS:
            native, twin, plain = natives / f"{seed}.h5", twins / f"{seed}.h5", twins / "plain.h5"
            self.assert_is_tuff(twin)
            run(TOOLS / "h5diff", native, twin)
            tuff("convert", "--force", twin, plain)
            want = dump(native, native=True)
            self.assert_same(want, dump(twin))
            self.assert_same(want, dump(plain, native=True))
            self.assert_same(want, dump(native))  # passed on to the native connector

    def test_an_enumeration_keeps_values_without_a_name(self):
        kind, plain = h5py.enum_dtype({"RED": 0, "BLUE": 42}, ">i2"), self.folder / "plain.h5"
        with h5py.File(self.path, "w") as file:
            data = file.create_dataset("x", (2,), kind)
            data[:] = [42, 3]
            data.attrs.create("a", data[:], dtype=kind)
        tuff("convert", self.path, plain)
        for path in self.path, plain:
            with h5py.File(path) as file:
                self.assertEqual(file["x"][:].tolist(), [42, 3])
                self.assertEqual(file["x"].attrs["a"].tolist(), [42, 3])

    def test_diff_and_convert_know_the_shapes_of_strings_and_attributes(self):
        native, other = self.folder / "native.h5", self.folder / "other.h5"
        for path, shape in (native, (2, 3)), (self.path, (2, 3)), (other, (3, 2)):
            with h5py.File(path, "w", driver="core" if path == native else None) as file:
                cells = np.arange(6).reshape(shape)
                file["g/names"] = cells.astype("S2")
                for owner in "/", "g", "g/names":
                    file[owner].attrs["matrix"] = cells
        tuff("diff", native, self.path)
        self.assertIn("DIMENSION_SIZES", tuff("diff", other, self.path, status=1))
        copy, plain = self.folder / "copy.tuff", self.folder / "plain.h5"
        tuff("convert", self.path, copy)
        tuff("convert", copy, plain)
        with h5py.File(plain) as file:
            self.assertEqual(file["g/names"].shape, (2, 3))
            for owner in "/", "g", "g/names":
                self.assertEqual(file[owner].attrs["matrix"].tolist(), [[0, 1, 2], [3, 4, 5]])

    def test_h5diff_sees_one_changed_cell(self):
        native = self.folder / "native.h5"
        for path, options in (native, {"driver": "core"}), (self.path, {}):
            with h5py.File(path, "w", **options) as file:
                file["x"] = [1, 2, 3]
        run(TOOLS / "h5diff", native, self.path)
        tuff("diff", native, self.path)
        with h5py.File(self.path, "r+") as file:
            file["x"][1] = 5
        self.assertIn("1 differences", run(TOOLS / "h5diff", native, self.path, status=1))
        self.assertIn("2 vs 5", tuff("diff", native, self.path, status=1))
        run(TOOLS / "h5ls", self.path, native=True, status=1)
