"""The ParaView reader, in VTK's pipeline. `./run interop` loads it in ParaView itself."""

import os
import runpy
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import INTEGERS, ROOT, bytes_read, create, output_of
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

import tuff
from tuff import _plot

PLUGIN = Path(tuff.__file__).parent / "paraview/tuff_reader.py"
SIZES = {"x": 4, "y": 5, "z": 7}
OFFSETS = {"x": -1.0, "y": 10.0, "z": 100.0}
SPACINGS = {"x": 0.5, "y": 2.0, "z": 3.0}
MICRON = 1e-6


def opened(*paths):
    reader = runpy.run_path(str(PLUGIN))["TuffReader"]()
    for path in paths:
        reader.AddFileName(path)
    reader.UpdateInformation()
    return reader


def names_in(choice):
    return [choice.GetArrayName(i) for i in range(choice.GetNumberOfArrays())]


def times_of(reader):
    return list(reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or ())


def parts_of(reader, port=0, time=0, piece=0, pieces=1, ghosts=0):
    """By name; None for those of which this piece has nothing."""
    assert reader.UpdateTimeStep(time, piece, pieces, ghosts)
    output = reader.GetOutputDataObject(port)
    return {
        output.GetMetaData(i).Get(vtkCompositeDataSet.NAME()): (
            output.GetPartition(i, 0) if output.GetNumberOfPartitions(i) else None
        )
        for i in range(output.GetNumberOfPartitionedDataSets())
    }


def arrays_of(part):
    data = part.GetPointData()
    return {
        x.GetName(): vtk_to_numpy(x) for x in map(data.GetArray, range(data.GetNumberOfArrays()))
    }


def places_of(part):
    """x, y and z of each point, as VTK has them."""
    return np.reshape([part.GetPoint(i) for i in range(part.GetNumberOfPoints())], (-1, 3)).T


def field(x=0, y=0, z=0):
    return x + 1e3 * y + 1e6 * z


def begin_series(path="a.tuff", encoding="groupBased"):
    f = create(path)
    f.attrs.update({"/openPMD": "1.1.0", "/iterationEncoding": encoding})
    return f


def put_mesh(f, name, labels, position=0.0, shift=0.0, order="C"):
    """Each cell holds field() of its place in microns, in units of 2."""
    offsets = [OFFSETS[x] + shift for x in labels]
    positions = np.broadcast_to(position, len(labels)).tolist()
    places = [
        offset + SPACINGS[x] * (np.arange(SIZES[x]) + at)
        for x, offset, at in zip(labels, offsets, positions)
    ]
    f[name] = field(**dict(zip(labels, np.ix_(*places)))) / 2
    listed = slice(None, None, -1 if order == "F" else 1)
    f.attrs.update({f"{name}/unitSI": 2.0, f"{name}/position": positions[listed]})
    record = name[:-2] if name[-2] == "/" else name
    f.attrs[f"{record}/dataOrder"] = order
    f.attrs[f"{record}/axisLabels"] = list(labels)[listed]
    f.attrs[f"{record}/gridGlobalOffset"] = offsets[listed]
    f.attrs[f"{record}/gridSpacing"] = [SPACINGS[x] for x in labels][listed]
    f.attrs[f"{record}/gridUnitSI"] = MICRON


def put_species(f, name, count):
    """Particle i is at (i, 0, 100 - i) microns."""
    rows = np.arange(count)
    for column, values in (("position/x", rows), ("position/z", -rows)):
        f[f"{name}/{column}"] = values.astype("f4")
        f.attrs[f"{name}/{column}/unitSI"] = MICRON
    for column, value in (("positionOffset/z", 100 * MICRON), ("charge", -3.0)):
        f.attrs.update({f"{name}/{column}/value": value, f"{name}/{column}/shape": [count]})
    for factor, x in enumerate("xyz", 1):
        f[f"{name}/momentum/{x}"] = factor * rows.astype("f8")
    f[f"{name}/id"] = np.uint64(2**63) + rows.astype("u8")


def assert_in_place(image, name):
    np.testing.assert_allclose(arrays_of(image)[name], field(*places_of(image) / MICRON), 1e-13)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("labels", ["zyx", "xyz", "yzx", "zx", "xz", "xy", "z", "x"])
def test_each_value_is_at_its_place(labels, order):
    with begin_series() as f:
        put_mesh(f, "/data/0/meshes/rho", labels, [0.5, 0, 0.25][: len(labels)], order=order)
    image = parts_of(opened("a.tuff"))["rho"]
    assert image.IsA("vtkImageData")
    assert image.GetDimensions() == tuple(SIZES[x] if x in labels else 1 for x in "xyz")
    assert_in_place(image, "rho")


def test_components_on_one_grid_are_a_vector_and_staggered_ones_are_not():
    with begin_series() as f:
        put_mesh(f, "/data/0/meshes/rho", "zyx")
        for unit, x in enumerate("xyz", 1):
            put_mesh(f, f"/data/0/meshes/E/{x}", "zyx", [0.5 * (x == y) for y in "zyx"])
            put_mesh(f, f"/data/0/meshes/B/{x}", "zyx")
            f.attrs[f"/data/0/meshes/B/{x}/unitSI"] = 2.0 * unit
    images = parts_of(opened("a.tuff"))
    assert list(images) == ["B, rho", "E/x", "E/y", "E/z"]
    for name in ("E/x", "E/y", "E/z"):
        assert_in_place(images[name], name)
    arrays = arrays_of(images["B, rho"])
    np.testing.assert_allclose(arrays["B"], np.outer(arrays["rho"], [1, 2, 3]))


@pytest.mark.parametrize("labels", ["rz", "zr"])
@pytest.mark.parametrize(("first", "width"), [(0, 7), (0.5, 8), (3, 4)])
@pytest.mark.parametrize(("degrees", "sign"), [(0, "+"), (30, "+"), (90, "-")])
def test_modes_are_summed_in_a_plane_through_the_axis(labels, first, width, degrees, sign):
    r, z = np.ix_(first + np.arange(4.0), np.arange(6.0))
    imaginary = float(f"{sign}1")
    modes = np.array(np.broadcast_arrays(z, 2 * r, 3 * r * imaginary, r**2, r**2 * imaginary))
    with begin_series() as f:
        f["/data/0/meshes/rho"] = modes if labels == "rz" else modes.transpose(0, 2, 1)
        for name, value in {
            "geometry": "thetaMode",
            "geometryParameters": f"m=3;imag={sign}",
            "axisLabels": list(labels),
            "gridSpacing": [1.0, 1.0],
            "gridGlobalOffset": [float(first * (x == "r")) for x in labels],
        }.items():
            f.attrs[f"/data/0/meshes/rho/{name}"] = value
    reader = opened("a.tuff")
    reader.SetAngle(degrees)
    assert parts_of(reader)["rho"].GetDimensions() == (width, 1, 6)
    for piece in range(4):
        image = parts_of(reader, piece=piece, pieces=4)["rho"]
        x, y, z = places_of(image)
        angle = np.radians(degrees)
        np.testing.assert_allclose(x * np.sin(angle), y * np.cos(angle), atol=1e-12)
        wanted = z + 2 * x + 3 * y + (x * x - y * y) + 2 * x * y
        np.testing.assert_allclose(arrays_of(image)["rho"], wanted, atol=1e-12)


@pytest.mark.parametrize("pieces", [1, 3, 12])
def test_particles_are_points_that_the_pieces_share_out(pieces):
    with begin_series() as f:
        put_species(f, "/data/0/particles/electrons", 10)
        put_species(f, "/data/0/particles/none", 0)
    reader, rows = opened("a.tuff"), np.arange(10)
    shares = [parts_of(reader, 1, piece=piece, pieces=pieces) for piece in range(pieces)]
    assert [share["none"].GetNumberOfPoints() for share in shares] == [0] * pieces
    parts = [share["electrons"] for share in shares]
    assert all(x.GetNumberOfVerts() == x.GetNumberOfPoints() <= -(-10 // pieces) for x in parts)
    places = np.hstack([places_of(part) for part in parts])
    np.testing.assert_allclose(places / MICRON, [rows, 0 * rows, 100 - rows], 1e-13)
    wanted = {
        "charge": [-3] * 10,
        "id": [2**63 + row for row in range(10)],
        "momentum": np.outer(rows, [1, 2, 3]).tolist(),
    }
    for name, values in wanted.items():
        assert np.concatenate([arrays_of(part)[name] for part in parts]).tolist() == values
    assert set(arrays_of(parts[0])) == set(wanted)


@pytest.mark.parametrize("ghosts", [0, 1])
@pytest.mark.parametrize(("labels", "pieces"), [("zyx", 5), ("xz", 4), ("x", 6)])
def test_the_pieces_of_a_mesh_have_each_cell_once(labels, pieces, ghosts):
    with begin_series() as f:
        put_mesh(f, "/data/0/meshes/rho", labels)
    reader, cells, ghost_cells = opened("a.tuff"), [], 0
    for piece in range(pieces):
        image = parts_of(reader, piece=piece, pieces=pieces, ghosts=ghosts)["rho"]
        if image is not None:
            assert_in_place(image, "rho")
            marks = image.GetCellGhostArray()
            own = [i for i in range(image.GetNumberOfCells()) if not (marks and marks.GetValue(i))]
            cells += [image.GetCell(i).GetBounds() for i in own]
            ghost_cells += image.GetNumberOfCells() - len(own)
    assert len(cells) == len(set(cells)) == np.prod([SIZES[x] - 1 for x in labels])
    assert bool(ghost_cells) == bool(ghosts)


def test_only_the_piece_of_the_chosen_arrays_is_read():
    cells = np.random.default_rng(0).random((128, 64, 64))
    with create() as f:
        f["rho"], f["phi"] = cells, -cells
    reader = opened("a.tuff")
    reader.GetMeshes().DisableArray("phi")
    before = bytes_read()
    image = parts_of(reader, piece=1, pieces=2)["rho"]
    assert cells.nbytes / 2 < bytes_read() - before < 0.65 * cells.nbytes
    assert np.array_equal(arrays_of(image)["rho"], cells[63:].ravel())


@pytest.fixture
def series():
    """Three files with a window that moves. Only the second has `phi`, and only the last `ions`."""
    Path("diags").mkdir()
    for number in (0, 20, 100):
        with begin_series(f"diags/pmd_{number}.tuff", "fileBased") as f:
            f.attrs.update(
                {f"/data/{number}/time": number / 4, f"/data/{number}/timeUnitSI": 1e-15}
            )
            put_species(f, f"/data/{number}/particles/electrons", number)
            for name in ("rho", "phi")[: 1 + (number == 20)]:
                put_mesh(f, f"/data/{number}/meshes/{name}", "zx", shift=number)
            if number == 100:
                put_species(f, f"/data/{number}/particles/ions", 2)
    Path("diags/paraview.pmd").write_text("pmd_%T.tuff\r\n", "utf-8-sig")  # as Notepad saves it


@pytest.mark.parametrize(
    "paths",
    ["diags/pmd_%T.tuff", "diags/paraview.pmd", "diags/pmd_100.tuff diags/pmd_[02]*.tuff"],
)
def test_iterations_are_times(series, paths):
    reader = opened(*paths.split())
    assert times_of(reader) == pytest.approx([0, 5e-15, 25e-15], rel=1e-14, abs=0)
    for time, number in ((-1, 0), (4.999e-15, 20), (1, 100), (0, 0)):
        (image,) = parts_of(reader, time=time).values()
        assert image.GetOrigin()[2] == pytest.approx((100 + number) * MICRON)
        assert_in_place(image, "rho")
        assert parts_of(reader, 1, time)["electrons"].GetNumberOfPoints() == number


def test_a_series_of_archives(series):
    for dataset in Path("diags").glob("*.tuff"):
        with zipfile.ZipFile(f"{dataset.stem}.zip", "w") as archive:
            for file in dataset.iterdir():
                archive.write(file, f"{dataset.name}/{file.name}")
    reader = opened("pmd_%T.zip")
    assert len(times_of(reader)) == 3
    assert_in_place(parts_of(reader, time=1)["rho"], "rho")


def test_the_choice_of_arrays(series):
    reader = opened("diags/pmd_%T.tuff")
    assert names_in(reader.GetSpecies()) == ["electrons", "ions"]
    assert names_in(reader.GetParticleArrays()) == ["charge", "id", "momentum"]
    assert list(parts_of(reader, time=5e-15)) == ["phi, rho"]
    reader.GetMeshes().DisableArray("rho")
    assert list(arrays_of(parts_of(reader, time=5e-15)["phi"])) == ["phi"]
    reader.GetSpecies().DisableArray("electrons")
    reader.GetParticleArrays().DisableArray("momentum")
    ((name, ions),) = parts_of(reader, 1, time=1).items()
    assert (name, list(arrays_of(ions))) == ("ions", ["charge", "id"])


def test_iterations_whose_times_do_not_rise_go_by_number():
    with begin_series() as f:
        for number in (5, 7):
            put_mesh(f, f"/data/{number}/meshes/rho", "x")
            f.attrs[f"/data/{number}/time"] = 0.0
    assert times_of(opened("a.tuff")) == [5, 7]


def test_plain_arrays():
    cube = np.arange(24.0).reshape(2, 3, 4)
    with create(options="keep_last=2") as f:
        for step in range(3):
            f["cube"], f["sheet"], f["turned"] = cube + step, cube[0], cube
            f.attrs["turned/dims"] = ["x", "y", "z"]
            f["line"], f["title"], f["four"], f["none"] = [1], "text", cube[None], cube[:0]
            f.define_local("local", "f8", 2).put(cube[0])
            f.commit()
    reader = opened("a.tuff")
    assert times_of(reader) == [1, 2]
    assert names_in(reader.GetMeshes()) == ["cube", "none", "sheet", "turned"]
    images = parts_of(reader, time=2)
    assert images["none"] is None
    x, y, z = places_of(images["cube"]).astype(int)
    assert np.array_equal(arrays_of(images["cube"])["cube"], cube[z, y, x] + 2)
    x, y, z = places_of(images["turned"]).astype(int)
    assert np.array_equal(arrays_of(images["turned"])["turned"], cube[x, y, z])
    assert images["sheet"].GetDimensions() == (4, 3, 1)
    assert parts_of(reader, 1) == {}


def test_every_type_of_number():
    cells = np.array([[0, 1, 1], [1, 0, 1]])
    types = ["bool", *INTEGERS, "float16", "float32", "float64", "longdouble"]
    with create() as f:
        for name in types:
            f[name] = cells.astype(name)
        for name in ("c8", "c16"):
            f[name] = (cells + 2j).astype(name)
    (image,) = parts_of(opened("a.tuff")).values()
    assert {name: values.tolist() for name, values in arrays_of(image).items()} == {
        **{name: cells.ravel().tolist() for name in types},
        **{name: [[x, 2] for x in cells.flat] for name in ("c8", "c16")},
    }


def test_what_warpx_wrote(warpx_path):
    step = tuff.open(warpx_path).step(0)
    reader = opened(warpx_path)
    (image,) = parts_of(reader).values()
    assert image.GetBounds()[:4] == pytest.approx([-15e-6, 15e-6, -15e-6, 15e-6])
    assert np.array_equal(arrays_of(image)["E/y"], step["data/60/fields/E/y"][...].ravel())
    z = places_of(parts_of(reader, 1)["nitrogen"])[2]
    assert np.array_equal(z, step["data/60/particles/nitrogen/position/z"][...])


@pytest.mark.parametrize("name", ["struct_v2121_bp5", "steps_v292_bp5", "warpxbtd_bp5_000000"])
def test_adios2s_datasets_can_be_played(name):
    reader = opened(ROOT / f"tests/bp/data/{name}.bp")
    assert times_of(reader)
    for time in times_of(reader):
        parts_of(reader, time=time)


def test_a_failure_names_its_cause(run_path, capfd):
    reader = opened(run_path)
    assert parts_of(reader)
    reader.ClearFileNames()
    reader.AddFileName("missing_%T.tuff")
    assert not reader.UpdateTimeStep(0)
    assert "missing_%T.tuff: there is no such dataset" in capfd.readouterr().err
    assert reader.GetTimestepValues() is None


def test_the_plugin_brings_its_package_to_a_python_that_lacks_it(run_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        _plot.main(["--paraview-plugin"])
    assert capsys.readouterr().out == f"{PLUGIN}\n"
    package = Path("elsewhere/tuff").resolve()
    shutil.copytree(PLUGIN.parents[1], package)
    (package / "libtuff.so").symlink_to(os.environ["TUFF_LIBRARY"])
    Path("elsewhere/numpy.py").write_text("raise ImportError('this is for another Python')")
    Path("link.py").symlink_to(package / "paraview" / PLUGIN.name)
    program = f"""
import runpy, sys
sys.path.append({str(Path(np.__file__).parents[1])!r})
reader = runpy.run_path("link.py")["TuffReader"]()
reader.AddFileName({str(run_path)!r})
reader.Update()
print(sys.modules["tuff"].__file__, reader.GetOutputDataObject(0).GetNumberOfPoints())
"""
    assert output_of(sys.executable, "-S", "-c", program, env={}) == f"{package}/__init__.py 48\n"
