"""The files of write_hdf5.c, and real WarpX output."""

import os
import subprocess
import unittest

from harness import SANITIZED, TUFF, WARPX, Case

COUNTING = [1, 2, 3, 4, 5, 6]


class FromHdf5(Case):
    def converted(self, name):
        """Returns the messages."""
        self.write_hdf5(name)
        return self.tuff(f"convert {name}.h5 out.tuff").stderr

    def described(self):
        found = self.ls("out.tuff")["variables"]
        return {name: (var["type"], var["steps"]["0"]["shape"]) for name, var in found.items()}

    def test_numbers(self):
        self.assertEqual(self.converted("numbers"), "")
        types = ["int8", "uint16", "int32", "int64", "float16", "float32", "float64", "float128"]
        want = {f"/{name}": (name, [2, 3], COUNTING) for name in types} | {
            "/bool": ("bool", [3], [1, 0, 1]),
            "/complex128": ("complex128", [2], [[1, 2], [3, 4]]),
            "/scalar": ("uint64", [], [2**64 - 1]),
            "/empty": ("float32", [0, 3], []),
            "/vectors": ("int32", [2, 3], COUNTING),
            "/deep/er/packed": ("int32", [2, 3], COUNTING),
        }
        values = self.values("out.tuff")
        self.assertEqual({k: (*v, values[k]) for k, v in self.described().items()}, want)
        found = self.ls("out.tuff")
        self.assertEqual(
            found["attributes"],
            {"/flag": 1, "/deep/er/packed/list": [1], "/deep/er/packed/none": []},
        )
        self.assertEqual(found["attribute_types"]["/flag"], "bool")
        self.tuff("diff numbers.h5 out.tuff")

    def test_strings(self):
        self.assertEqual(self.converted("strings"), "")
        self.assertEqual(
            self.values("out.tuff"),
            {
                "/one": ["größe"],
                "/many": ["a", "", "ccc"],
                "/full": ["ab", "c"],
                "/letters": [*b"abc\0"],
            },
        )
        self.assertEqual(
            self.ls("out.tuff")["attributes"],
            {"/variable": ["x", "yy"], "/fortran": "a b", "/unit": "m"},
        )

    def test_what_tuff_cannot_hold_is_named(self):
        messages = self.converted("awkward")
        for name in ["table", "state", "null", "matrix", "hollow"]:
            self.assertEqual(messages.count(f"/{name}: note: "), 1, name)
        for name in ["ragged", "blob", "binary"]:
            self.assertEqual(messages.count(f"/{name}: left out: "), 1, name)
        self.assertEqual(
            self.values("out.tuff"),
            {
                "/table/id": [1, 4],
                "/table/at": [2, 3, 5, 6],
                "/state": [1, 0],
                "/null": [],
                "/binary": ["a"],
            },
        )
        self.assertEqual(
            self.ls("out.tuff")["attributes"],
            {"/matrix": COUNTING, "/matrix.DIMENSION_SIZES": [2, 3]},
        )
        self.assertIn("/blob: not compared", self.tuff("diff awkward.h5 out.tuff", 2).stderr)
        self.refused("awkward.h5 strict.tuff --strict", "--strict")
        self.tuff("convert awkward.h5 strict.tuff --strict -x ragged -x 'b*'")

    def test_links(self):
        messages = self.converted("links")
        self.assertEqual(
            self.values("out.tuff"),
            {"/real/x": [1, 2], "/hard": [1, 2], "/soft": [1, 2], "/outside/y": [1, 2, 3]},
        )
        for name in ["real/up", "alias", "dangling", "loop", "outside/back"]:
            self.assertIn(f"/{name}: note: ", messages)
        self.assertIn("/lost: left out: ", messages)

    def test_dimension_scales(self):
        self.assertNotIn("left out", self.converted("scales"))
        self.assertEqual(
            self.ls("out.tuff")["attributes"], {"/depth/DIMENSION_PATHS": ["/time", ""]}
        )

    def test_unwritten_chunks_cost_nothing(self):
        self.assertEqual(self.converted("sparse"), "")
        found = self.ls("-D out.tuff")["variables"]
        self.assertEqual(
            {name: var["steps"]["0"]["blocks"] for name, var in found.items()},
            {
                "/few": [[[4, 6], [2, 3]], [[1000000, 999999], [1, 1]]],
                "/many": [[[10240 * i], [2560]] for i in range(500)],
                "/never": [],
            },
        )
        self.assertEqual(self.values("out.tuff few -s 5,7 -c 1,3"), {"/few": [5, 6, -7]})
        self.convert("out.tuff back.h5 -x many")
        self.tuff("diff sparse.h5 back.h5 -x many")

    def test_memory_is_bounded(self):
        self.write_hdf5("large")
        for line in ["convert large.h5 out.tuff -o operator=blosc", "diff out.tuff large.h5"]:
            with subprocess.Popen([TUFF, *line.split()], cwd=self.scratch) as process:
                _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            if not SANITIZED:
                self.assertLess(usage.ru_maxrss, 96 << 10, line)
        self.assertEqual(
            self.values("out.tuff -s 255,16383 -c 1,2"),
            {"/field": [(255 << 17) + 16383, (255 << 17) + 16384]},
        )

    def test_bad_files(self):
        self.write_hdf5("filtered")
        self.refused("filtered.h5 out.tuff", "/secret needs the HDF5 filter 300 (homemade)")
        self.convert("filtered.h5 open.tuff -x secret")
        self.write_hdf5("bad_marks")
        self.refused("bad_marks.h5 out.tuff", "__tuff_blocks__ does not fit")
        (self.scratch / "short.h5").write_bytes(WARPX.read_bytes()[:50000])
        self.refused("short.h5 out.tuff", "truncated")
        (self.scratch / "text.h5").write_text("no HDF5 file")
        self.refused("text.h5 out.tuff", "text.h5 is a file, but no HDF5")

    def test_warpx_there_and_back(self):
        self.convert(f"'{WARPX}' out.tuff --options operator=blosc")
        self.convert("out.tuff back.h5")
        self.assertEqual(self.outline("back.h5"), self.outline(WARPX))
        self.tuff(f"diff '{WARPX}' back.h5")


if __name__ == "__main__":
    unittest.main()
