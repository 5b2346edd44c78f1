"""Stand-ins for CuPy and PyTorch. NumPy cannot reach their arrays' cells, and they refuse what
those libraries refuse."""

import types

import numpy as np

copies = []  # the bytes of each one between host and device


class Hidden:
    def __init__(self, cells):
        self._cells = cells
        self.shape = cells.shape

    def __array__(self, *_, **__):
        raise TypeError("the host touched a device's memory")

    def _view(self, key):
        return self._cells[key or ...]


class Device:
    """Also its stream, on which a copy from the host waits until something needs it."""

    current = None

    def __init__(self):
        self.queued = []

    def __enter__(self):
        Device.current = self

    def __exit__(self, *_):
        Device.current = None

    def synchronize(self):
        while self.queued:
            to, source = self.queued.pop(0)
            to[...] = source


class CuPyArray(Hidden):
    device = Device()

    def __init__(self, cells):
        super().__init__(cells)
        self.dtype, self.flags = cells.dtype, cells.flags

    def __getitem__(self, key):
        return CuPyArray(self._view(key))

    def __setitem__(self, key, other):
        Device.current.queued.append((self._view(key), other._cells))

    def _check_copy(self, host):
        assert Device.current is self.device
        assert (host.dtype, host.shape) == (self.dtype, self.shape)
        copies.append(host.nbytes)

    def get(self, out=None):
        self.device.synchronize()
        if out is None:
            return self._cells.copy()
        self._check_copy(out)
        assert out.flags.c_contiguous
        out[...] = self._cells
        return out

    def set(self, host):
        self._check_copy(host)
        assert self.flags.c_contiguous
        self.device.queued.append((self._cells, host))


class Tensor(Hidden):
    def __init__(self, cells, requires_grad=False, on_host=False):
        super().__init__(cells)
        self.dtype = f"torch.{cells.dtype}"
        self.requires_grad, self._on_host = requires_grad, on_host

    def __getitem__(self, key):
        assert all((item.step or 1) > 0 for item in key if isinstance(item, slice))
        return Tensor(self._view(key), self.requires_grad)

    def detach(self):
        return Tensor(self._cells)

    def copy_(self, source):
        assert not self.requires_grad and not source.requires_grad
        assert self._on_host != source._on_host
        copies.append(source._cells.nbytes)
        self._cells[...] = source._cells


def from_numpy(array):
    assert array.flags.writeable and min(array.strides, default=0) >= 0
    return Tensor(array, on_host=True)


cupy = types.SimpleNamespace(
    ndarray=CuPyArray,
    asarray=lambda cells: CuPyArray(np.array(cells)),
    empty=lambda shape, dtype: CuPyArray(np.empty(shape, dtype)),
    broadcast_to=lambda array, shape: CuPyArray(np.broadcast_to(array._cells, shape)),
    cuda=types.SimpleNamespace(get_current_stream=lambda: Device.current),
)
torch = types.SimpleNamespace(
    Tensor=Tensor,
    from_numpy=from_numpy,
    broadcast_to=lambda tensor, shape: Tensor(np.broadcast_to(tensor._cells, shape)),
)
