"""Markers, commits, what tuff's own tools see, and what is refused."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

import numpy as np
from harness import TUFF, Case, h5py, listing, run, tuff

KILLED = """
import h5py, os, sys
file = h5py.File("file.h5", sys.argv[1])
file["x"] = [1, 2, 3]
if sys.argv[2] == "flush":
    file.flush()
file["x"][0] = 9
file["large"] = range(300_000)
assert file["x"][0] == 9
os.kill(os.getpid(), 9)
"""

FRUGAL = """
import h5py, numpy as np, re
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
cells = np.arange(8 << 20, dtype="f8").reshape(-1, 1024)
with h5py.File("file.h5", "w") as file:
    before = peak()
    for name, dtype in ("same", "f8"), ("converted", ">f4"):
        dataset = file.create_dataset(name, cells.shape, dtype, compression="gzip")
        dataset.write_direct(cells)
        dataset.read_direct(cells)
print(peak() - before)
"""


def write(path, **datasets):
    with h5py.File(path, "w") as file:
        file.update(datasets)


def read(path):
    with h5py.File(path) as file:
        return {name: dataset[()].tolist() for name, dataset in file.items()}


class Commits(Case):
    def test_a_kill_leaves_the_last_commit(self):
        write(self.path, old=[7])
        run(sys.executable, "-c", KILLED, "w", "never", folder=self.folder, status=-9)
        self.assertEqual(read(self.path), {"old": [7]})
        run(sys.executable, "-c", KILLED, "a", "flush", folder=self.folder, status=-9)
        self.assertEqual(read(self.path), {"old": [7], "x": [1, 2, 3]})
        with h5py.File(self.path, "a") as file:
            file["x"][2] = 4
            file.flush()
            self.assertEqual(file["x"][:].tolist(), [1, 2, 4])
        self.assertEqual(read(self.path), {"old": [7], "x": [1, 2, 4]})

    def test_tuff_sees_the_latest_state(self):
        with h5py.File(self.path, "w") as file:
            file["gone"] = file["retyped"] = [1, 2]
            grid = file.create_dataset("a", data=np.full((3, 4), 99), maxshape=(9, 9), fillvalue=-1)
            grid.attrs.update(unit="m", gone=1)
            file.flush()
            grid[:] = np.arange(12).reshape(3, 4)
            grid.resize((2, 2))
            file.flush()
            grid.resize((3, 3))
            grid[0, 0] = 50
            file.move("a", "b/c")
            del file["gone"], file["retyped"], grid.attrs["gone"]
            file["retyped"] = 2.5
            file["words"] = ["one", "two"]
        plain = self.folder / "plain.h5"
        with h5py.File(plain, "w", driver="core") as file:
            file.create_dataset("b/c", data=[[50, 1, -1], [4, 5, -1], [-1] * 3], fillvalue=-1)
            file["b/c"].attrs["unit"] = "m"
            file.update(retyped=2.5, words=["one", "two"])
        for path in self.path, f"{self.path}.tuff":
            tuff("diff", plain, path)
            self.assertEqual(len(listing(path)["/b/c"]["blocks"]), 2)
            for command in "verify", "status", "profile", "inspect":
                self.assertIn("step", tuff(command, path))
            self.assertIn("needs all its steps", tuff("prune", "--keep-last", 1, path, status=1))
        os.remove(f"{self.path}.tuff/index")
        tuff("recover", self.path, self.folder / "mended")
        tuff("diff", plain, self.folder / "mended")

    def test_no_option_or_writer_of_tuffs_spoils_it(self):
        write(self.path, x=[1])
        library = ctypes.CDLL(Path(TUFF).parents[1] / "lib" / "libtuff.so")
        library.tuff_error_message.restype = ctypes.c_char_p
        append, writer = 3, ctypes.byref(ctypes.c_void_p())
        for options in b"", b"keep_last=1,hdf5=commits":
            library.tuff_writer_open(bytes(self.path) + b".tuff", append, options, writer)
            self.assertIn(b"needs all its steps", library.tuff_error_message())
        self.addCleanup(os.environ.update, TUFF_OPTIONS="")
        for options in "keep_last=1", "operator=lorenzo,accuracy=1":
            os.environ["TUFF_OPTIONS"] = options
            with self.assertRaisesRegex(OSError, "can lose data"):
                write(self.path, y=[2])
        os.environ["TUFF_OPTIONS"] = "hdf5=latest,sync=step"
        self.assertEqual(read(self.path), {"x": [1]})

    def test_many_blocks_are_read_side_by_side(self):
        cells = np.arange(300 * 2000.0).reshape(300, 2000)
        with h5py.File(self.path, "w") as file:
            x = file.create_dataset("x", cells.shape, "f8", fillvalue=-1)
            for row in range(1, 300):
                x[row] = cells[row]
            file.flush()
            cells[0] = -1
            x[100:200, 5] = cells[100:200, 5] = 0
            self.assertTrue(np.array_equal(x[:], cells))
        with h5py.File(self.path) as file:
            self.assertTrue(np.array_equal(file["x"][:, 1:], cells[:, 1:]))

    def test_a_filter_turns_an_operator_on(self):
        for options, want in [
            ("", ["blosc", "none"]),
            ("operator=lorenzo", ["lorenzo", "lorenzo"]),
            (f"{self.path.name}: operator=lorenzo", ["lorenzo", "lorenzo"]),
            ("other: codec=zstd", ["blosc", "none"]),
        ]:
            os.environ["TUFF_OPTIONS"] = options
            self.addCleanup(os.environ.update, TUFF_OPTIONS="")
            with h5py.File(self.path, "w") as file:
                file.create_dataset("x", data=np.arange(9999.0), compression="gzip")
                file.create_dataset("y", data=np.arange(9999.0), shuffle=True)
            found = listing(self.path)
            operators = [found[name]["block_details"][0]["operator"] for name in ("/x", "/y")]
            self.assertEqual(operators, want)

    def test_it_holds_no_more_than_memory(self):
        said = run(sys.executable, "-c", FRUGAL, folder=self.folder, TUFF_OPTIONS="memory=16MiB")
        self.assertLess(int(said), 16 << 10)

    def test_a_strided_write_is_no_block_for_each_cell(self):
        cells = np.arange(20_000).reshape(200, 100)
        with h5py.File(self.path, "w") as file:
            file["x"] = cells
            file["x"][1::2, ::3] = cells[1::2, ::3] = -cells[1::2, ::3]
        self.assertEqual(read(self.path), {"x": cells.tolist()})
        self.assertLess(listing(self.path)["/x"]["block_count"], 20)

    def test_two_openings_share_what_is_not_committed(self):
        with h5py.File(self.path, "w") as first:
            first["x"] = [1]
            with h5py.File(self.path) as second:
                self.assertEqual((second["x"], second["x"][0]), (first["x"], 1))
                with self.assertRaisesRegex(OSError, "no write intent"):
                    second["x"][0] = 2
            first["x"][0] = 3
            with self.assertRaisesRegex(OSError, "writer"):
                h5py.File(self.path, "w")
        self.assertEqual(read(self.path), {"x": [3]})


class Markers(Case):
    def test_one_without_its_directory_is_an_error(self):
        write(self.path, x=[1])
        shutil.rmtree(f"{self.path}.tuff")
        for mode in "r", "r+", "a":
            with self.assertRaisesRegex(OSError, r"only a marker.*file\.h5\.tuff, is missing"):
                h5py.File(self.path, mode)
        self.assertIn("is missing", tuff("ls", self.path, status=1))
        self.assertIn("only the marker", tuff("prune", "--keep-last", 1, self.path, status=1))

    def test_one_that_was_moved_alone_loses_nothing(self):
        other = self.folder / "other.h5"
        write(self.path, x=[1])
        write(other, x=[2])
        self.path.replace(other)
        with self.assertRaisesRegex(OSError, "does not hold its data"):
            h5py.File(other)
        with self.assertRaisesRegex(OSError, r"holds the data of .*other\.h5"):
            h5py.File(self.path, "w")
        self.assertEqual(read(f"{self.path}.tuff"), {"x": [1]})
        other.unlink()
        write(self.path, y=[3])
        self.assertEqual(read(self.path), {"y": [3]})

    def test_another_dataset_in_the_directorys_place_stays(self):
        other = self.folder / "other.h5"
        write(other, x=[1])
        tuff("convert", other, f"{self.path}.tuff")
        with self.assertRaisesRegex(OSError, "would replace .* not written through HDF5"):
            h5py.File(self.path, "w")
        self.assertEqual(read(f"{self.path}.tuff"), {"x": [1]})

    def test_modes_and_links(self):
        with self.assertRaises(FileNotFoundError):
            h5py.File(self.path)
        h5py.File(self.path, "a").close()
        with self.assertRaises(FileExistsError):
            h5py.File(self.path, "x")
        self.assertTrue(h5py.is_hdf5(self.path))
        link = self.folder / "link.h5"
        link.symlink_to(self.path.name)
        write(link, x=[1])
        self.assertEqual(read(self.path), {"x": [1]})

    def test_an_ordinary_file_stays_one(self):
        with h5py.File(self.path, "w", driver="core") as file:
            file["x"] = [1]
        with h5py.File(self.path, "r+") as file:
            file["type"] = np.dtype([("a", "i4"), ("b", "f4")])
            file.create_dataset("table", (2,), file["type"])[1] = (3, 4)
            file.attrs["x"] = file["x"].ref
            file.copy("x", "y")
        with h5py.File(self.path) as file:
            self.assertEqual((file[file.attrs["x"]].name, file["table"]["a"][1]), ("/x", 3))
            self.assertEqual(list(file), ["table", "type", "x", "y"])
        self.assertEqual(os.listdir(self.folder), ["file.h5"])
        self.assertEqual(self.path.read_bytes()[:4], b"\x89HDF")


class Refusals(Case):
    def test_each_is_named_at_the_call(self):
        with h5py.File(self.path, "w", libver="latest") as file:
            x = file.create_dataset("x", data=[1, 2], chunks=(2,))
            virtual = h5py.VirtualLayout((2,), "i8")
            virtual[:] = h5py.VirtualSource("other.h5", "x", (2,))
            z = file.create_dataset(None, data=[1j])
            wider = np.zeros(1, [("r", "f8"), ("i", "f8"), ("other", "f8")])[["r", "i"]]
            calls = [
                ("only some members", lambda: z.read_direct(wider)),
                ("references", lambda: x.ref),
                ("references", lambda: file.create_dataset("r", (1,), h5py.regionref_dtype)),
                ("compound", lambda: file.create_dataset("c", (1,), [("a", "i4"), ("b", "f4")])),
                ("variable-length", lambda: file.create_dataset("v", (1,), h5py.vlen_dtype("i4"))),
                ("opaque", lambda: file.create_dataset("o", (1,), "V4")),
                ("direct chunk", lambda: x.id.write_direct_chunk((0,), bytes(16))),
                ("direct chunk", lambda: x.id.get_num_chunks()),
                ("SWMR", lambda: setattr(file, "swmr_mode", True)),
                ("SWMR", lambda: h5py.File(self.path, swmr=True)),
                ("committed", lambda: file.update(t=np.dtype("i4"))),
                ("external", lambda: file.update(e=h5py.ExternalLink("other.h5", "/"))),
                ("external", lambda: file.create_dataset("e", (1,), "i4", external="raw")),
                ("virtual", lambda: file.create_virtual_dataset("v", virtual)),
                ("H5Ocopy", lambda: file.copy("x", "y")),
                ("comments", lambda: file["/"].id.set_comment(b"x", b"note")),
                ("user block", lambda: h5py.File(self.folder / "u.h5", "w", userblock_size=512)),
            ]
            for words, call in calls:
                with self.subTest(words), self.assertRaisesRegex(Exception, words):
                    call()
        with h5py.File(self.path) as file:
            self.assertEqual((list(file), list(file.attrs)), (["x"], []))

    def test_dimension_scales(self):
        program = "import h5py; h5py.File('file.h5', 'w').create_dataset('x', 1, 'i').make_scale()"
        said = run(sys.executable, "-c", program, folder=self.folder, status=1)
        self.assertIn("dimension scales", said)
        with h5py.File(self.path, driver="core") as file:
            self.assertEqual(list(file["x"].attrs), [])
