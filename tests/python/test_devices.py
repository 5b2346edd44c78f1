"""Arrays on a GPU, as stand-ins. With DEVICE=cupy, or a device of PyTorch's as in DEVICE=cuda or
DEVICE=cpu, the tests that take `gpu` use the real library instead."""

import importlib
import os
import sys
import tracemalloc
import types

import devices
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tuff

REAL = os.environ.get("DEVICE")
MIB = 1 << 20
FIELD = np.arange(40 * 150 * 160, dtype="f4").reshape(40, 150, 160)
INSIDE = np.s_[1:-1, 2:-2, 3:-3]
KEYS = [
    np.s_[...],
    np.s_[None, ::-1, 1:, None, ::-1],
    np.s_[7, 3:90:2, ::-3],
    np.s_[:, 5, 5:6],
    np.s_[1, 2, 3],
    np.s_[:, 4:4],
]


def stand_in(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, getattr(devices, name))
    devices.copies.clear()
    wrap = devices.CuPyArray if name == "cupy" else lambda cells: devices.Tensor(cells, True)
    return types.SimpleNamespace(
        array=lambda cells: wrap(np.array(cells)), host=lambda array: array._cells
    )


@pytest.fixture(params=[REAL] if REAL else ["cupy", "torch"])
def gpu(request, monkeypatch):
    if not REAL:
        return stand_in(request.param, monkeypatch)
    library = importlib.import_module("cupy" if REAL == "cupy" else "torch")
    if REAL == "cupy":
        return types.SimpleNamespace(array=library.array, host=library.asnumpy)
    return types.SimpleNamespace(
        array=lambda cells: library.tensor(
            np.array(cells), device=REAL, requires_grad=np.asarray(cells).dtype.kind == "f"
        ),
        host=lambda tensor: tensor.detach().cpu().numpy(),
    )


def create(options=""):
    return tuff.open("a.tuff", "w", options=f"sync=none,memory=8MiB,{options}")


@pytest.fixture
def field():
    with create("operator=lorenzo") as f:
        for step in range(3):
            f["u"] = FIELD + step
            f["title"] = "text"
            f.commit()
    with tuff.open("a.tuff", options="memory=2MiB") as f:
        yield f


@pytest.mark.parametrize("options", ["operator=lorenzo", "async=on"])
def test_put(gpu, options):
    u = gpu.array(FIELD)
    with create(options) as f:
        f["whole"] = u
        f.put("inside", u[INSIDE], (1, 2, 3), shape=FIELD.shape)
        f.define("wide", "f8", FIELD.shape).put(u)
        f.define_joined("ids", "u8").put(gpu.array([3, 1]))
        f["ids"].put(gpu.array(np.zeros(0, "i8")))
        f["time"] = f.attrs["time"] = gpu.array(0.5)
    with tuff.open("a.tuff") as dataset:
        f = dataset.steps[0]
        assert f["whole"].dtype == "f4"
        assert_array_equal(f["whole"], FIELD)
        assert_array_equal(f["inside"].blocks[0], FIELD[INSIDE])
        assert_array_equal(f["wide"], FIELD)
        assert f["ids"][:].tolist() == [3, 1]
        assert f["time"][()] == f.attrs["time"] == 0.5


def test_assignment(gpu):
    cases = [(key, FIELD[key]) for key in (*KEYS[:2], *KEYS[3:5])]
    cases += [(np.s_[::-1], FIELD[0, 0]), (np.s_[:], FIELD[None, None])]
    with create() as f:
        for number, (key, cells) in enumerate(cases):
            f.define(f"u{number}", "f4", FIELD.shape)[key] = gpu.array(cells)
    with tuff.open("a.tuff") as dataset:
        f = dataset.steps[0]
        for number, (key, cells) in enumerate(cases):
            want = np.zeros_like(FIELD)
            want[key] = cells
            assert np.array_equal(f[f"u{number}"][...], want)


def test_a_block_that_is_refused_changes_nothing(gpu):
    with create() as f:
        f["u"] = np.zeros((1, 1, 1), "i2")
        with pytest.raises(OverflowError):
            f["u"] = gpu.array(FIELD)
        with pytest.raises(IndexError):
            f["u"].put(gpu.array(np.zeros(FIELD.shape, "i2")))
    with tuff.open("a.tuff") as dataset:
        f = dataset.steps[0]
        assert (f["u"].shape, len(f["u"].blocks)) == ((1, 1, 1), 1)


def test_read(gpu, field):
    for key in [*KEYS, np.s_[[3, 1], :, 2]]:
        out = gpu.array(np.zeros(FIELD[key].shape))
        assert field.steps[0]["u"].read(key, out=out) is out
        assert np.array_equal(gpu.host(out), FIELD[key])


def test_a_read_leaves_ghost_cells(gpu, field):
    out, want = gpu.array(-FIELD), -FIELD
    field.steps[0]["u"].blocks[0].read(INSIDE, out=out[INSIDE])
    want[INSIDE] = FIELD[INSIDE]
    assert np.array_equal(gpu.host(out), want)


def test_steps_and_batches(gpu, field):
    out, row = gpu.array(np.zeros((3, *FIELD.shape), "f4")), gpu.array(np.zeros(160, "i4"))
    tuff.read_batch([(field["u"], np.s_[::-1], out), (field.steps[1]["u"], (0, 0), row)])
    assert np.array_equal(gpu.host(out), [FIELD + 2, FIELD + 1, FIELD])
    assert_array_equal(gpu.host(row), FIELD[0, 0] + 1)


def test_a_wrong_out_is_named(gpu, field):
    with pytest.raises(ValueError, match=r"out has the shape \(2,\)"):
        field.steps[0]["u"].read(out=gpu.array([0, 0]))
    with pytest.raises(ValueError, match="out holds int64"):
        field.steps[0]["u"].read(np.s_[0, 0, :2], dtype="f4", out=gpu.array([0, 0]))
    with pytest.raises(OverflowError):
        field.steps[0]["u"].read(out=gpu.array(np.zeros(FIELD.shape, "i1")))
    with pytest.raises(TypeError, match="strings"):
        field.steps[0]["title"].read(out=gpu.array(0))


@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_copies_are_few_and_the_host_holds_only_pieces(name, monkeypatch):
    u = stand_in(name, monkeypatch).array(np.ones((256, 128, 128)))
    tracemalloc.start()
    with tuff.open("a.tuff", "w", options="sync=none") as f:
        f["u"] = u
    with tuff.open("a.tuff", options="threads=2") as f:
        f.steps[0]["u"].read(out=u)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(devices.copies) == 64 * MIB
    assert len(devices.copies) <= 20
    assert max(devices.copies) <= 4 * MIB
    assert peak < MIB


def test_boolean_tensors_need_no_name_from_numpy_2(monkeypatch):
    mask = stand_in("torch", monkeypatch).array([True, False])
    numpy_1 = {name: value for name, value in vars(np).items() if name != "bool"}
    monkeypatch.setattr("tuff._device.np", types.SimpleNamespace(**numpy_1))
    with create() as f:
        f["mask"] = mask
    with tuff.open("a.tuff") as f:
        assert_array_equal(f.steps[0]["mask"][:], np.array([True, False]), strict=True)


def test_what_the_library_raises_is_passed_on(monkeypatch, field):
    u = stand_in("torch", monkeypatch).array(FIELD)

    def lose_device(*_):
        raise RuntimeError("the device is lost")

    monkeypatch.setattr(devices.Tensor, "copy_", lose_device)
    with pytest.raises(RuntimeError, match="is lost"):
        field.steps[0]["u"].read(out=u)
    with tuff.open("b.tuff", "w") as f:
        with pytest.raises(RuntimeError, match="is lost"):
            f["u"] = u
        f["u"] = FIELD
        u.dtype = "torch.bfloat16"
        with pytest.raises(TypeError, match=r"no type for torch\.bfloat16"):
            f["u"] = u
    with tuff.open("b.tuff") as dataset:
        f = dataset.steps[0]
        assert len(f["u"].blocks) == 1
