"""Features in combination, against a model. COMBINATION_SEEDS=N tries more of them."""

import os
import pickle
import re
import sys
from pathlib import Path

import pytest
import random_run
from support import ROOT, on_ranks

SEEDS = range(int(os.environ.get("COMBINATION_SEEDS", 8)))


def test_every_option_is_drawn():
    facts = (ROOT / "tests/frozen/interface.txt").read_text()
    assert set(re.findall(r"^options: (\w+)$", facts, re.M)) == random_run.DRAWN_OPTIONS


def check_everywhere(run, server):
    archive, unpacked = f"{run.path}.zip", f"unpacked-{run.path}"
    random_run.command("pack", run.path, archive)
    random_run.command("unpack", archive, unpacked)
    places = [run.path, archive, unpacked, f"{server.url}/{archive}", f"{server.url}/{run.path}"]
    for place in places:
        run.check(place)
    for place in run.random.sample(places, 2):
        run.check_commands(place)
    run.check_recovery()


@pytest.mark.parametrize("seed", SEEDS)
def test_one_rank(seed, server):
    run = random_run.Run(seed)
    run.write()
    check_everywhere(run, server)


def test_several_ranks(server):
    seeds = [1000 + seed for seed in SEEDS[::4]]
    program = f"import random_run; random_run.write_on_ranks({seeds})"
    on_ranks(3, sys.executable, "-m", "mpi4py", "-c", program, PYTHONPATH=ROOT / "tests/python")
    for seed in seeds:
        check_everywhere(pickle.loads(Path(f"{seed}.model").read_bytes()), server)
