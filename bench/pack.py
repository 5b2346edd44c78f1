"""Times tuff pack and unpack beside cp -r, in turns: ./run python bench/pack.py DIRECTORY

The input is in the page cache. `tuff pack` syncs a file that it makes, but not standard output, so
each is compared with a cp that does likewise.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import tempfile
import time

import numpy as np

import tuff

COPY = "cp -r --reflink=never run.tuff out"
SYNCED_COPY = f"{COPY} && sync out/* out"
# Each command, and the one that it is compared with.
COMMANDS = {
    SYNCED_COPY: SYNCED_COPY,
    "tuff pack run.tuff out": SYNCED_COPY,
    "tuff unpack run.zip out": SYNCED_COPY,
    COPY: COPY,
    "tuff pack run.tuff - >out": COPY,
    "zip -q -0 -r - run.tuff >out": COPY,
}


def write_dataset(mib: int, block_kib: int) -> None:
    block = np.random.default_rng(0).random(block_kib * 128)
    blocks = max(1, mib * 1024 // block_kib // 4)
    with tuff.open("run.tuff", "w") as f:
        field = f.define("field", "f8", blocks * block.size)
        for step in range(4):
            for start in range(0, blocks * block.size, block.size):
                field[start : start + block.size] = block + step
            f.commit()


def seconds_of(command: str) -> float:
    subprocess.run("rm -rf out && sync -f .", shell=True, check=True)
    began = time.perf_counter()
    subprocess.run(command, shell=True, check=True)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", help="on the file system to measure")
    parser.add_argument("--mib", type=int, default=1024, help="the dataset's size")
    parser.add_argument("--block-kib", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=os.path.abspath(arguments.directory)) as scratch:
        os.chdir(scratch)
        write_dataset(arguments.mib, arguments.block_kib)
        subprocess.run("tuff pack run.tuff run.zip && tuff verify run.zip", shell=True, check=True)
        size = os.path.getsize("run.zip")
        rounds = [{each: seconds_of(each) for each in COMMANDS} for _ in range(arguments.rounds)]
    medians = {each: statistics.median(times[each] for times in rounds) for each in COMMANDS}
    print(f"{'MB/s':>7} {'of cp':>6}  command")
    for command, peer in COMMANDS.items():
        seconds = medians[command]
        print(f"{size / seconds / 1e6:7.0f} {medians[peer] / seconds:6.2f}  {command}")


if __name__ == "__main__":
    main()
