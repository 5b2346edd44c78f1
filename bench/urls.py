"""Time tuff beside Zarr 3 with fsspec, reading from an nginx that delays each request.

Both have the same arrays, and Blosc's LZ4 at level 1 with the byte shuffle. Zarr's metadata is
consolidated. Each timing opens the URL anew and includes that; the contenders take turns, after one
round that does not count. Every value is checked outside the timing.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import servers  # type: ignore[import-not-found]
import zarr  # type: ignore[import-not-found, unused-ignore]

import tuff

VARIABLES = 1000
MANY_REQUESTS = 128  # as many as tuff makes at once; Zarr's default is 10
BLOSC: Any = {"cname": "lz4", "clevel": 1, "shuffle": "shuffle", "typesize": 8, "blocksize": 0}
Arrays = dict[str, Any]
Reading = Callable[[Any], Any]


def make_field(edge: int) -> Any:
    x, y, z = np.ogrid[0 : 6 : edge * 1j, 0 : 5 : edge * 1j, 0 : 4 : edge * 1j]
    noise = np.random.default_rng(0).normal(0, 1e-3, (edge,) * 3)
    return np.sin(x) * np.cos(y) + np.sin(z) + noise


def write(stem: Path, arrays: Arrays) -> None:
    with tuff.open(f"{stem}.tuff", "w", options="sync=none,operator=blosc") as dataset:
        for name, cells in arrays.items():
            dataset[name] = cells
        dataset.commit()
    subprocess.run(["tuff", "pack", f"{stem}.tuff", f"{stem}.zip"], check=True, capture_output=True)
    group = zarr.create_group(f"{stem}.zarr")
    for name, cells in arrays.items():
        group.create_array(name, data=cells, compressors={"name": "blosc", "configuration": BLOSC})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that it is not yet in Zarr's specification
        zarr.consolidate_metadata(f"{stem}.zarr")


def with_tuff(url: str, read: Reading) -> Any:
    with tuff.open(url) as dataset:
        return read(dataset.step(0))


def with_zarr(url: str, read: Reading, requests: int) -> Any:
    with zarr.config.set({"async.concurrency": requests}):
        return read(zarr.open_group(url, mode="r", zarr_format=3, use_consolidated=True))


def measure(stem: str, read: Reading, expected: Any, rounds: int) -> list[float]:
    """The medians in ms of tuff's archive and directory, and of Zarr as it comes and tuned."""
    contenders: list[Callable[[], Any]] = [
        lambda: with_tuff(f"{stem}.zip", read),
        lambda: with_tuff(f"{stem}.tuff/", read),
        lambda: with_zarr(f"{stem}.zarr", read, zarr.config.get("async.concurrency")),
        lambda: with_zarr(f"{stem}.zarr", read, MANY_REQUESTS),
    ]
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for own, contender in zip(times, contenders):
            began = time.perf_counter()
            found = contender()
            own.append(1e3 * (time.perf_counter() - began))
            if not np.array_equal(found, expected):
                raise SystemExit(f"{stem}: wrong values")
    return [statistics.median(own[1:]) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench-urls", description=__doc__)
    parser.add_argument("--edge", type=int, default=384, help="of the cube of doubles (384)")
    parser.add_argument("--delay", type=int, default=20, help="of each request, in ms (20)")
    parser.add_argument("--rounds", type=int, default=5, help="for the median (5)")
    parser.add_argument("--dir", help="where the files go")
    asked = parser.parse_args()
    if asked.edge < 32 or asked.delay < 0 or asked.rounds < 1:
        parser.error("--edge must be at least 32, --delay at least 0 and --rounds at least 1")

    small = {f"v{number}": np.arange(100.0) + number for number in range(VARIABLES)}
    sets: dict[str, Arrays] = {"cube": {"field": make_field(asked.edge)}, "small": small}
    middle, every = asked.edge // 2, slice(None)

    def part(*index: int | slice) -> Reading:
        return lambda dataset: dataset["field"][index]

    rows: list[tuple[str, str, Reading]] = [
        (f"read all of {asked.edge}^3 doubles", "cube", part(every)),
        *((f"a plane across axis {d}", "cube", part(*[every] * d, middle)) for d in range(3)),
        ("a box of 16^3", "cube", part(*[slice(middle - 8, middle + 8)] * 3)),
        (f"open {VARIABLES:,} variables", "small", lambda d: [d[name].shape for name in small]),
    ]
    servers.forget_surroundings()
    with tempfile.TemporaryDirectory(prefix="bench-", dir=asked.dir) as scratch:
        root = Path(scratch).resolve()
        for stem, arrays in sets.items():
            write(root / stem, arrays)
        print(f"Zarr {zarr.__version__}. Its columns are its time over that of tuff's archive.\n")
        print("| Workload | Archive, ms | Directory, ms | Zarr's default | Zarr's best |")
        print("|---|--:|--:|--:|--:|")
        with servers.nginx(root, root, delay_ms=asked.delay) as url:
            for title, stem, read in rows:
                archive, directory, *peer = measure(
                    f"{url}/{stem}", read, read(sets[stem]), asked.rounds
                )
                ratios = f"{peer[0] / archive:.2f} | {min(peer) / archive:.2f}"
                print(f"| {title} | {archive:.0f} | {directory:.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
