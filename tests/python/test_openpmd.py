"""xarray's view with openpmd=True. `./run interop` holds it against openPMD-viewer."""

import os
import pickle
import shutil
import zipfile

import h5py
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from openpmd_files import ENCODINGS, LENGTH, cells, write_series
from support import ROOT

import tuff
from tuff import _plot
from tuff._library import lib

each_encoding = pytest.mark.parametrize("encoding", ENCODINGS)


def view(path, **arguments):
    return xr.open_dataset(path, engine="tuff", openpmd=True, **arguments)


def plain(it):
    it.mesh("E/y", cells(it.number))


def wake(it):
    """A moving window, a Yee grid, and particles that come late."""
    n, window = it.number, {"gridGlobalOffset": [3.0 * it.number, -1.0]}
    it.mesh("E/x", cells(n), (0.0, 0.5), unit=10.0, **window)
    it.mesh("E/y", -cells(n), **window)
    it.mesh("B/z", (0.25, (4, 3)), timeOffset=0.25, unitDimension=[0, 1, -2, -1, 0, 0, 0], **window)
    it.mesh("rho", cells(n).astype("f4"), unitDimension=[-3, 0, 1, 1, 0, 0, 0], **window)
    rows = np.arange(n, dtype="f4")

    def column(name, data, *unit, **record):
        it.column(f"e/{name}", data if n else (data.dtype.type(), [0]), *unit, **record)

    column("position/z", rows / 8, 1e-6, unitDimension=LENGTH)
    column("positionOffset/z", rows.astype("i4") + 2**30, 1e-6, unitDimension=LENGTH)
    column("momentum/z", rows * 6, macroWeighted=1, weightingPower=1.0, timeOffset=-0.25)
    column("weighting", rows + 1, macroWeighted=1, weightingPower=1.0)
    column("id", rows.astype("u8") + np.uint64(2**63))
    it.column("e/charge", (-1.0, [n]), 1.6e-19, unitDimension=[0, 0, 1, 1, 0, 0, 0])
    it.column("e/particlePatches/numParticles", np.array([n], "u8"))


@each_encoding
def test_meshes_have_iterations_places_and_units(encoding):
    ds = view(write_series(wake, encoding=encoding))
    assert list(ds) == ["B/z", "E/x", "E/y", "rho"]
    assert ds.iteration.values.tolist() == [0, 5, 10]
    assert_allclose(ds.time, [0, 2.5e-15, 5e-15])
    assert_allclose(ds.time_B, [0.25e-15, 2.75e-15, 5.25e-15])
    stack = np.array([cells(n) for n in (0, 5, 10)])
    assert_array_equal(ds["E/x"], 10 * stack)
    assert_array_equal(ds["E/y"][::-1, [3, 0], 1], -stack[::-1, [3, 0], 1])
    assert_array_equal(ds["rho"].values, stack.astype("f4"), strict=True)
    assert_array_equal(ds["B/z"], np.full((3, 4, 3), 0.25))
    assert [ds[name].units for name in (*ds, "time", "z")] == ["T", "V/m", "V/m", "C/m^3", "s", "m"]
    assert ds["E/y"].dims == ("iteration", "z", "x")
    assert ds["E/x"].dims == ("iteration", "z", "x_1")
    assert_allclose(ds.x, [-1e-6, 0, 1e-6])
    assert_allclose(ds.x_1, [-0.5e-6, 0.5e-6, 1.5e-6])
    assert_allclose(ds.z, 1e-6 * np.add.outer([0, 15, 30], [0, 2, 4, 6]))
    assert ds.attrs["species"] == ["e"]


@each_encoding
def test_values_as_they_are_stored(encoding):
    path = write_series(wake, encoding=encoding)
    ex = view(path, mask_and_scale=False)["E/x"]
    assert_array_equal(ex[1], cells(5))
    assert ex.unitSI == 10 and "units" not in ex.attrs
    table = view(path, mask_and_scale=False, group="e", iteration=5)
    assert_array_equal(table["position/z"].values, np.arange(5, dtype="f4") / 8, strict=True)
    assert table["positionOffset/z"][0] == 2**30 and table["charge"][0] == -1


@each_encoding
def test_a_species_is_a_table(encoding):
    path = write_series(wake, encoding=encoding)
    table, rows = view(path, group="particles/e", iteration=5).load(), np.arange(5.0)
    assert list(table) == ["charge", "id", "momentum/z", "position/z", "weighting"]
    assert_allclose(table["position/z"], (rows / 8 + rows + 2**30) * 1e-6, rtol=1e-15)
    assert_array_equal(table["momentum/z"], rows * 6 / (rows + 1))
    assert_array_equal(table["weighting"], rows + 1)
    assert table["id"].values.tolist() == [2**63 + n for n in range(5)]
    assert table["charge"].values.strides == (0,) and table["charge"][4] == -1.6e-19
    assert (table["charge"].units, table["position/z"].units) == ("C", "m")
    assert table["momentum/z"].timeOffset == -0.25e-15
    assert table.to_dataframe().shape[0] == 5
    empty = view(path, group="e", iteration=0).load()
    assert dict(empty.sizes) == {"particle": 0}
    assert dict(empty.dtypes) == dict(table.dtypes)


def test_a_huge_constant_takes_no_memory():
    path = write_series(lambda it: it.column("e/mass", (2.0, [2**40])), [0])
    assert view(path, group="e")["mass"].values[2**39] == 2


def test_a_species_that_is_gone_leaves_only_old_attributes():
    path = write_series(lambda it: (plain if it.number == 10 else wake)(it), encoding=ENCODINGS[2])
    with pytest.raises(KeyError, match="no species 'e'"):
        view(path, group="e", iteration=10)
    assert np.isnan(view(path)["B/z"][:, 0, 0]).values.tolist() == [False, False, True]


@pytest.mark.parametrize("encoding", ENCODINGS[1:])
def test_iterations_whose_steps_were_deleted_are_gone(encoding):
    path = write_series(wake, range(1, 7), encoding, keep_last=2, keep_every=3)
    assert view(path).iteration.values.tolist() == [1, 4, 5, 6]
    assert_array_equal(view(path)["E/y"][:, 0, 0], [-100, -400, -500, -600])
    assert list(view(path, group="e", iteration=4)["weighting"]) == [1, 2, 3, 4]
    with pytest.raises(KeyError, match="no iteration 2"):
        view(path, group="e", iteration=2)


def test_choosing_iterations():
    path = write_series(wake)
    one = view(path, iteration=5)
    assert one["E/y"].dims == ("z", "x") and one.iteration == 5
    assert one["E/y"].sel(z=17e-6, x=0, method="nearest") == -cells(5)[1, 1]
    assert view(path, iteration=-1).identical(view(path, step=2))
    assert view(path, iteration=slice(5, 10)).identical(view(path, iteration=[5, 10]))
    for chosen, numbers in ((slice(-2, None), [5, 10]), (slice(-9, -2), [0, 5])):
        assert view(path, iteration=chosen).iteration.values.tolist() == numbers
    assert list(view(path, drop_variables=["E", "rho"])) == ["B/z"]
    with pytest.raises(KeyError, match="no iteration 7: the series has 3, from 0 to 10"):
        view(path, iteration=7)
    with pytest.raises(ValueError, match="give iteration"):
        view(path, group="e")
    with pytest.raises(ValueError, match="needs openpmd=True"):
        xr.open_dataset(path, engine="tuff", iteration=5)


@each_encoding
def test_the_folder_that_warpx_writes_or_all_that_is_in_it(encoding):
    os.mkdir("diag[1]")
    want = view(write_series(plain, encoding=encoding, name="diag[1]/openpmd_%T.tuff"))
    open("diag[1]/paraview.pmd", "w").close()
    for path in ("diag[1]", "diag[1]/", "diag[1]/*"):
        assert view(path).identical(want)
    write_series(plain, name="diag[1]/checkpoint_%T.tuff")
    with pytest.raises(ValueError, match=r"several series; name one of checkpoint_%T\.tuff, open"):
        view("diag[1]")


def test_members_may_be_archives():
    want = view(write_series(wake)).load()
    for name in os.listdir():
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            for part in os.listdir(name):
                archive.write(f"{name}/{part}")
        shutil.rmtree(name)
    for path in ("s_%T.tuff.zip", "."):
        assert view(path).identical(want)
    assert tuff.open("*.zip").step(2)["data/10/fields/rho"][0, 0] == 1000


def test_what_is_no_series_is_refused(run_path):
    with pytest.raises(ValueError, match="no attribute /openPMD"):
        view(run_path)


def test_a_tree_has_a_group_for_each_record_and_species():
    path = write_series(wake)
    tree = xr.open_datatree(path, engine="tuff", openpmd=True)
    assert tree["E/y"].dims == ("iteration", "z_axis", "x_axis")
    assert_array_equal(tree["E/y"].z_axis, view(path).z)
    assert_array_equal(tree["rho"][1], cells(5))
    for chosen in (5, [5]):
        one = xr.open_datatree(path, engine="tuff", openpmd=True, iteration=chosen, chunks={})
        assert one["particles/e/momentum/z"][1] == 3
        assert one["particles/e/weighting"].size == 5


def test_a_column_may_have_the_name_of_an_axis_or_a_coordinate():
    def fill(it):
        plain(it)
        it.column("e/position/x", np.arange(2.0))
        it.column("e/time", np.arange(2.0) + 7)

    tree = xr.open_datatree(write_series(fill, [0]), engine="tuff", openpmd=True)
    assert tree["particles/e/position/x"].values.tolist() == [0, 1]
    assert tree["particles/e/time"].values.tolist() == [7, 8]


def test_theta_mode_has_an_axis_of_modes():
    def fill(it):
        rz = {"geometry": "thetaMode", "axisLabels": ["r", "z"]}
        it.mesh("E/r", cells(it.number, (5, 4, 3)), (0.5, 0.0), **rz)

    path = write_series(fill)
    er = view(path)["E/r"]
    assert er.dims == ("iteration", "mode", "r", "z")
    assert er.mode_number.values.tolist() == [0, 1, 1, 2, 2]
    assert er.mode_part.values.tolist() == ["real", "real", "imag", "real", "imag"]
    assert_allclose(er.r, [1e-6, 3e-6, 5e-6, 7e-6])
    axes = _plot.draw([path, "E/r", "-i", "0"])[0].axes[0]
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("r (µm)", "z (µm)")


def test_fortran_order_reverses_the_lists():
    path = write_series(lambda it: it.mesh("rho", cells(0), (0.5, 0.0), dataOrder="F"), [0])
    rho = view(path)["rho"]
    assert rho.dims == ("iteration", "x", "z")
    assert_allclose(rho.x, [-1e-6, 0, 1e-6, 2e-6])
    assert_allclose(rho.z, [1e-6, 3e-6, 5e-6])


@each_encoding
def test_a_refined_level_has_its_own_axes_and_nan_outside_its_patches(encoding):
    def fill(it):
        plain(it)
        it.mesh("E_lvl1/y", None, unit=2.0, gridSpacing=[1.0, 0.5])
        it.writer.put(f"{it.path}/fields/E_lvl1/y", np.ones((3, 2)), (2, 1), shape=(8, 6))

    path = write_series(fill, encoding=encoding)
    fine, want = view(path)["E_lvl1/y"], np.full((3, 8, 6), np.nan)
    want[:, 2:5, 1:3] = 2
    assert fine.dims == ("iteration", "z_lvl1", "x_lvl1")
    assert_array_equal(fine[:, 1::2, ::2], want[:, 1::2, ::2])
    assert_array_equal(fine, want)
    assert_array_equal(view(path, mask_and_scale=False)["E_lvl1/y"], np.nan_to_num(want) / 2)


@each_encoding
def test_missing_records_and_cells_are_nan(encoding):
    def fill(it):
        it.mesh("E/y", cells(0, (2 + it.number // 5, 3)), unit=1.0 + it.number)
        if it.number == 5:
            it.mesh("mask", np.ones((3, 3), "i1"))

    ds = view(write_series(fill, encoding=encoding))
    assert_array_equal(ds["E/y"][:, 2, 0], [np.nan, 36, 66])
    assert_array_equal(ds["E/y"][:, :, 1][0], [1, 4, np.nan, np.nan])
    assert_array_equal(ds["mask"][:, 0, 0], [np.nan, 1, np.nan])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gridGlobalOffset": [9.0, -1.0]}, "another grid along z"),
        ({"data": cells(0, (5, 3))}, r"the shape \(5, 3\)"),
        ({"data": cells(0) * 1j}, "the type complex128"),
    ],
)
def test_an_iteration_unlike_the_samples_is_never_misplaced(change, message):
    def fill(it):
        it.mesh("E/y", **{"data": cells(0)} | (change if it.number == 1 else {}))

    path = write_series(fill, range(20), "groupBased")
    with pytest.raises(ValueError, match=f"iteration 1: .*{message}.*iteration=slice"):
        view(path)["E/y"].load()
    whole = view(path, iteration=slice(None)).sel(iteration=1)
    assert_array_equal(whole["E/y"][:4], change.get("data", cells(0))[:4])
    assert whole.z[0] == change.get("gridGlobalOffset", [0])[0] * 1e-6


def with_a_rare_mesh(it):
    plain(it)
    if it.number == 10:
        it.mesh("rho", -cells(0))


@pytest.mark.parametrize("encoding", ENCODINGS[1:])
def test_a_mesh_between_the_samples_is_listed(encoding):
    rho = view(write_series(with_a_rare_mesh, range(0, 200, 10), encoding))["rho"]
    assert_array_equal(rho.dropna("iteration").iteration, [10])
    assert_array_equal(rho.sel(iteration=10), -cells(0))


def test_a_mesh_in_a_file_that_was_not_opened_is_named_by_a_read():
    path = write_series(with_a_rare_mesh, range(0, 200, 10))
    with pytest.warns(UserWarning, match="iteration 10 also has rho; .*iteration=slice"):
        view(path).sel(iteration=10).load()
    assert list(view(path, iteration=slice(None)).load()) == ["E/y", "rho"]


def counting(monkeypatch, name):
    calls, function = [], getattr(lib, name)
    monkeypatch.setattr(lib, name, lambda *words: calls.append(name) or function(*words))
    return calls


def test_opening_touches_few_files_and_reads_no_cells(monkeypatch):
    path = write_series(plain, range(0, 600, 10))
    opens = counting(monkeypatch, "tuff_reader_open")
    reads = [counting(monkeypatch, f"tuff_read_{how}") for how in ("selection", "batch")]
    before = len(os.listdir("/proc/self/fd"))
    for paths in (path, "s_*.tuff", os.listdir()):
        opens.clear()
        ds = view(paths)
        repr(ds)
        assert ds.iteration.values.tolist() == list(range(0, 600, 10))
        assert len(opens) <= 10 and reads == [[], []]
    assert_array_equal(ds["E/y"][:, 0, 1], np.arange(0, 60000, 1000) + 1)
    assert len(opens) <= 70
    assert len(os.listdir("/proc/self/fd")) <= before + 8 * 3
    ds.close()
    assert len(os.listdir("/proc/self/fd")) <= before


@pytest.mark.parametrize("encoding", ENCODINGS[1:])
def test_a_probe_is_one_batch(encoding, monkeypatch):
    ds = view(write_series(plain, range(50), encoding))
    reads = [counting(monkeypatch, f"tuff_read_{how}") for how in ("selection", "batch")]
    assert_array_equal(ds["E/y"].sel(z=0, x=0), 100 * np.arange(50) + 1)
    assert list(map(len, reads)) == [0, 1]
    questions = counting(monkeypatch, "tuff_inquire_attribute")
    assert_array_equal(ds["E/y"][:, 1, 0], 100 * np.arange(50) + 3)
    assert not questions


def test_files_that_are_unfinished_damaged_or_misnamed():
    path = write_series(plain, (0, 2, 3, 4))
    for name in ("s_1.tuff", "s_9.tuff"):
        tuff.open(name, "w").close()
    os.truncate("s_2.tuff/index", 0)
    ey = view(path)["E/y"]
    assert ey.iteration.values.tolist() == [0, 1, 2, 3, 4]
    assert_array_equal(ey[[0, 1, 3], 0, 0], [0, np.nan, 300])
    with pytest.raises(OSError, match=r"s_2\.tuff"):
        ey.load()
    shutil.copytree("s_0.tuff", "s_2.tuff", dirs_exist_ok=True)
    with pytest.raises(ValueError, match="named like iteration 2, but holds 0"):
        view(path)
    os.rename("s_4.tuff", "s_7.tuff")  # now the names are not trusted at all
    assert view(path).iteration.values.tolist() == [0, 3, 4]
    assert view("s_9.tuff").sizes == {"iteration": 0}


def test_a_restart_replaces_the_iterations_that_it_wrote_again():
    write_series(plain, (0, 5, 10), "variableBased", "run_1.tuff")
    write_series(lambda it: it.mesh("E/y", -cells(it.number)), (10, 15), "groupBased", "run_2.tuff")
    assert_array_equal(view("run_*.tuff")["E/y"][:, 0, 0], [0, 500, -1000, -1500])


@each_encoding
def test_dask_and_pickles(encoding, monkeypatch):
    path = write_series(wake, encoding=encoding)
    ds, table = view(path, chunks={}), view(path, group="e", iteration=10, chunks={})
    assert ds["E/y"].chunks == ((1, 1, 1), (4,), (3,))
    copies, want = pickle.dumps((ds, view(path), table)), view(path).load()
    with monkeypatch.context() as patch:
        patch.chdir("/")
        chunked, lazy, rows = pickle.loads(copies)
        assert chunked.identical(want) and lazy.identical(want) and rows.identical(table)
    write_series(lambda it: it.mesh("E/y", cells(7)), encoding=encoding)
    assert view(path, chunks={})["E/y"].data.name != ds["E/y"].data.name
    with pytest.raises(tuff.StaleError):
        ds["E/y"].compute()


def test_warpx_agrees_with_its_hdf5_file(warpx_path):
    ds, table = view(warpx_path, iteration=60), view(warpx_path, group="electrons")
    with h5py.File(ROOT / "examples/data/warpx3d_h5_000060.h5") as f:
        e, electrons = f["data/60/fields/E"], f["data/60/particles/electrons"]
        assert_array_equal(ds["E/y"], e["y"])
        first = e.attrs["gridGlobalOffset"] + e["y"].attrs["position"] * e.attrs["gridSpacing"]
        assert_allclose([ds[axis][0] for axis in "zyx"], first)
        assert_array_equal(table["position/z"], electrons["position/z"])
        assert table["mass"][-1] == electrons["mass"].attrs["value"]
        assert ds.time == f["data/60"].attrs["time"]


def test_series_of_warpx_have_the_values_that_openpmd_viewer_reads():
    folder = ROOT / "examples/data/wakefield"
    cell = view(folder / "full/openpmd_%T.bp5")["E/z"][2, 54, 12]
    assert cell == -310455979842.35046
    assert_allclose([cell.z, cell.x, cell.time], [40.625e-6, 0.75e-6, 1.97217943e-13], rtol=1e-8)
    electrons = view(folder / "full/openpmd_*", group="electrons", iteration=240)
    assert electrons["position/z"][0] == 2.8819672651665897e-05
    probe = view(folder / "axis/openpmd.bp5")["E/z"][-2:, 64, 0]
    assert probe.values.tolist() == [-171328614251.18625, -175695602029.87128]


def test_a_bp_file_with_empty_species():
    tree = xr.open_datatree(
        ROOT / "tests/bp/data/warpxbtd_bp5_000000.bp", engine="tuff", openpmd=True
    )
    assert tree["E/y"].shape == (1, 64, 16)
    assert tree["particles/ions/position/z"].shape == (0,)


@each_encoding
def test_plot_takes_the_names_of_records(encoding, capsys):
    path = write_series(wake, encoding=encoding)
    for words in (["--iteration", "5"], ["--step", "1"], ["--step", "-2"]):
        axes, bar = _plot.draw([path, "E/x", *words])[0].axes
        assert_array_equal(axes.images[0].get_array(), cells(5))
        assert_allclose(axes.get_ylim(), [14e-6, 22e-6])
        assert axes.get_title().endswith("iteration 5") and bar.get_ylabel() == "10 V/m"
    axes = _plot.draw([path, "E/y", "--history", "-i", "0,1"])[0].axes[0]
    assert axes.lines[0].get_xydata().tolist() == [[0, -1], [5, -501], [10, -1001]]
    assert (axes.get_title(), axes.get_xlabel()) == ("E/y[0, 1]", "iteration")
    assert len(_plot.draw([path, "e/weighting"])[0].axes[0].lines[0].get_xdata()) == 10
    assert _plot.main([path, "E/x", "--iteration", "6"]) == 1
    assert "no iteration 6" in capsys.readouterr().err
