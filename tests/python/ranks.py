"""What test_mpi.py runs on several ranks: ranks.py SCENARIO..."""

import os
import sys
import warnings
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from mpi4py import MPI
from support import GRID, INTEGERS, assert_same, extremes

import tuff

comm = MPI.COMM_WORLD


def create(options=""):
    comm.Barrier()
    return tuff.open("a.tuff", "w", comm=comm, options=f"sync=none,{options}")


def committed(name):
    with tuff.open("a.tuff", comm=comm) as f:
        return f[name][:].tolist()


def write_integers():
    with tuff.open("from_python.tuff", "x", comm=comm) as f:
        for name in INTEGERS:
            values = np.array(extremes(name), name)
            row = np.roll(values, -comm.rank)[None]
            # Each rank has another layout.
            row = [row, row.astype(row.dtype.newbyteorder()), row.repeat(2, 1)[:, ::2]][comm.rank]
            f.put(name, row, (comm.rank, 0), shape=(comm.size, 6)).attrs["extremes"] = values


def read_integers():
    with tuff.open("from_c.tuff", comm=comm) as f:
        step = f.step(-1, comm=comm)
        assert step.ranks == 4
        for name in INTEGERS:
            x, values = step[name], np.array(extremes(name), name)
            assert_same(x[...], np.stack([np.roll(values, -rank) for rank in range(4)]))
            assert_same(x.attrs["extremes"], values)
            assert_same(x.min(), values[0])
            assert_same(x.blocks[comm.rank].max(), values[-1])
        for number in (1, -2):
            with pytest.raises(IndexError):
                f.step(number, comm=comm)


def null_blocks_and_long_messages():
    for options in ("subfiles=1,operator=blosc", "async=on"):
        with create(options) as f:
            f.define_joined("ids", "i8").put([comm.rank] * comm.rank)
            f.attrs[f"text{comm.rank}"] = str(comm.rank) * 200_000
            f.commit()
            while not f.test():
                pass
        assert committed("ids") == [[1, 2, 2]]
        with tuff.open("a.tuff", comm=comm) as f:
            step = f.step(0, comm=comm)
            assert [(b.rank, b.is_null) for b in step["ids"].blocks] == [(0, 1), (1, 0), (2, 0)]
            assert step.attrs["text2"] == "2" * 200_000


def errors_reach_every_rank():
    with pytest.raises(FileNotFoundError):
        tuff.open("nothing", comm=comm)
    with pytest.raises(ValueError, match="rank 1"):
        create("colour=red" if comm.rank == 1 else "")
    with pytest.raises(ValueError, match="null"):
        tuff.open("a.tuff", comm=MPI.COMM_NULL)
    with pytest.raises(TypeError, match="mpi4py"):
        tuff.open("a.tuff", comm=0)
    with create() as f:
        f["x"] = comm.rank
        with pytest.raises(tuff.ConflictError, match='"x"'):
            f.commit()
        f["x"] = 7
    assert committed("x") == [7]


def an_exception_on_one_rank_drops_the_step():
    for others_commit in (True, False):
        with pytest.raises(ZeroDivisionError if comm.rank == 1 else ValueError), create() as f:
            f["x"] = 1
            f.commit()
            f["x"] = 2
            if comm.rank == 1:
                raise ZeroDivisionError
            if others_commit:
                f.commit()
        assert f.closed
        assert committed("x") == [1]


def an_exception_is_an_abort_and_a_close():
    for options, raisers in product(("", "async=on"), ({0}, {1, 2}, {0, 1, 2})):
        f = create(options)
        f["x"] = f.attrs["kept"] = 1
        f.commit()
        f["x"] = f.attrs["dropped"] = 2
        if comm.rank in raisers:
            with pytest.raises(ZeroDivisionError) as raised, f:
                raise ZeroDivisionError
            assert not hasattr(raised.value, "__notes__")
        else:
            f.abort()
            f.close()
        with tuff.open("a.tuff", comm=comm) as f:
            assert (f.finished, dict(f.attrs), f["x"][:].tolist()) == (True, {"kept": 1}, [1])


def a_rank_leaves_while_the_others_wait_elsewhere():
    f = create()
    f["x"] = 1
    f.commit()
    f["x"] = 2
    if comm.rank == 1:
        f.abandon(0.01)
    comm.Barrier()
    if comm.rank != 1:
        with pytest.raises(tuff.ConflictError, match="rank 1 has abandoned"), f:
            f.commit()
    assert f.closed
    assert committed("x") == [1]


def parts_of_the_world_write_apart():
    part = comm.Split(comm.rank % 2)
    with tuff.open(f"{comm.rank % 2}.tuff", "w", comm=part) as f:
        f.define_local("rank", "i4").put(comm.rank)
    assert tuff.open(f.path).step(0)["rank"][:].tolist() == [[0, 2], [1]][comm.rank % 2]


def ranks_share_a_subfile_if_they_can_share_memory():
    for apart in (False, True):
        with mock.patch("tuff._node_memory._ipc_namespace", return_value=apart * comm.rank):
            f = tuff.open(f"apart_{apart}.tuff", "w", options="subfiles=1", comm=comm)
        with f:
            f.define("x", "i4", comm.size)[comm.rank] = comm.rank
        nodes = comm.allreduce(comm.Split_type(MPI.COMM_TYPE_SHARED).rank == 0)
        assert len(list(Path(f.path).glob("data.*"))) == (comm.size if apart else nodes)
        assert tuff.open(f.path).step(0)["x"][:].tolist() == list(range(comm.size))


def a_missing_rank_is_a_timeout():
    f = create("timeout=2")
    if comm.rank != 1:
        with pytest.raises(TimeoutError, match="waited"), f:
            f.commit()
        assert f.closed
    comm.Barrier()
    with warnings.catch_warnings(record=True) as caught:
        del f
    assert len(caught) == (comm.rank == 1)


def read_rows_by_url():
    with tuff.open(os.environ["URL"], comm=comm) as f:
        for n in (2, 0):
            assert_same(f.step(n, comm=comm)["E/x"][comm.rank], GRID[comm.rank] + 100 * n)
    with pytest.raises(FileNotFoundError, match="404"):
        tuff.open(os.environ["URL"].replace("/a.", "/b."), comm=comm)


for scenario in sys.argv[1:]:
    globals()[scenario]()
