"""A campaign whose options are all drawn at random, and a model of what it must then hold.

Under MPI, every rank draws the same numbers.
"""

import dataclasses
import json
import os
import pickle
import random
import shutil
import traceback
from pathlib import Path

import numpy as np
from support import output_of

import tuff

SHAPE = (12, 10, 16)
FILL = -7.0
JOBS = 4

# Each option's values; one that is None is not given.
CODING = {
    "codec": (None, "zstd", "blosclz", "lz4hc", "zlib"),
    "level": (None, 0, 2, 9),
    "shuffle": (None, "bit", "none"),
    "tile": (512, "4KiB", None),
    "incremental": ("on", "on", "off"),
}
WRITING = {
    "sync": ("none", "none", "close", "step"),
    "async": ("on", "off"),
    "subfiles": (None, 1, 2),
    "memory": (None, None, "32KiB"),
    "counters": ("on", "on", "off"),
    "trace": ("on", "off"),
    "keep_last": (None, None, 1, 2, 3, 5),
    "threads": (None, 1, 3),
    "timeout": (None, 200),
}
READING = {
    "verify": ("on", "off"),
    "gaps": ("fill", "error"),
    "threads": (None, 1, 3),
    "hdf5": (None, "commits"),
}
# With the greatest error that each allows in the field, whose values lie within 2 of 0.
OPERATORS = (
    ({"operator": "none"}, 0),
    ({"operator": "blosc"}, 0),
    ({"operator": "lorenzo"}, 0),
    ({"operator": "lorenzo", "accuracy": 1e-3}, 1e-3),
    ({"operator": "lorenzo", "relative": 1e-4}, 2e-4),
    ({"operator": "zfp", "accuracy": 1e-4}, 1e-4),
    ({"operator": "zfp", "rate": 40}, 1e-5),
    ({"operator": "zfp", "precision": 36}, 1e-5),
)
DRAWN_OPTIONS = {*CODING, *WRITING, *READING, "keep_every", "keep_steps", "static"}.union(
    *(options for options, _ in OPERATORS)
)


@dataclasses.dataclass
class Step:
    field: np.ndarray
    error: float
    has_gap: bool
    ids: np.ndarray
    mesh: object


def command(*words):
    return output_of(os.environ["TUFF"], *map(str, words))


class Run:
    def __init__(self, seed, comm=None):
        self.random = random.Random(seed)
        self.comm = comm
        self.is_first = comm is None or comm.rank == 0
        self.path = f"run{seed}.tuff"
        self.steps = {}
        self.every = self.random.choice((None, 3, 5))
        self.field = np.sin(np.arange(np.prod(SHAPE)) / 50).reshape(SHAPE)
        self.has_counters = self.has_trace = False

    def draw(self, choices):
        drawn = {key: self.random.choice(values) for key, values in choices.items()}
        return {key: value for key, value in drawn.items() if value is not None}

    def draw_coding(self):
        with_zfp = os.environ.get("WITH_ZFP") == "1"
        operator, error = self.random.choice(
            [choice for choice in OPERATORS if with_zfp or choice[0]["operator"] != "zfp"]
        )
        return {**self.draw(CODING), **operator}, error

    def one_in(self, count):
        return self.random.randrange(count) == 0

    def milestones(self):
        return {n for n in self.steps if self.every and n % self.every == 0}

    def keep(self, numbers):
        self.steps = {n: step for n, step in self.steps.items() if n in numbers}

    def plan_job(self):
        """Takes the job into the model, and returns a function that runs it."""
        coding, error = self.draw_coding()
        options = {**coding, **self.draw(WRITING)}
        last = options.get("keep_last")
        if last and self.every:
            options["keep_every"] = self.every
        if self.steps and self.one_in(4):
            options["keep_steps"] = self.random.choice(list(self.steps)) + 1
            self.keep(range(options["keep_steps"]))
        own_options = {}
        if self.one_in(3):
            own_options, error = self.draw_coding()
        if "memory" in options:  # less than two steps, so that puts wait for the pool
            options["tile"] = own_options["tile"] = 512
        cuts = [0, *sorted(self.random.choices(range(SHAPE[0]), k=3)), SHAPE[0]]
        slabs = [slice(*cuts[i : i + 2]) for i in range(4)]
        gap = self.random.choice([slice(0, 0)] * 8 + slabs)
        steps = [self.plan_step(error, gap, last) for _ in range(self.random.randint(1, 6))]
        ranks = self.random.randint(1, self.comm.size) if self.comm else 1
        self.has_counters = options["counters"] == "on"
        self.has_trace = options["trace"] == "on"

        def run_job(comm, dies):
            writer = tuff.open(self.path, "a", options=options, comm=comm)
            field = writer.define("field", "f8", SHAPE, fill=FILL, options=own_options)
            rank = comm.rank if comm else 0
            for step, is_mesh_new in steps:
                for number, slab in enumerate(slabs):
                    if number * ranks // len(slabs) == rank and slab != gap:
                        field[slab] = step.field[slab]
                writer.define_joined("ids", "u8").put(np.array_split(step.ids, ranks)[rank])
                if is_mesh_new:
                    mesh = writer.define("mesh", "i4", step.mesh.shape, options="static=on")
                    mesh.put(step.mesh if rank == ranks - 1 else [])
                writer["title"] = f"step {writer.step}"
                writer.attrs["cycle"] = writer.step
                writer.commit()
            if dies:
                writer.wait()
                field[:] = 0
                os._exit(0)
            writer.close()

        return run_job, ranks

    def plan_step(self, error, gap, keep_last):
        number = max(self.steps, default=-1) + 1
        self.field[self.random.randrange(SHAPE[0])] *= -self.random.uniform(0.5, 1)
        field = self.field.copy()
        field[gap] = FILL
        mesh = self.steps[number - 1].mesh if number else None
        is_mesh_new = self.one_in(5)
        if is_mesh_new:
            mesh = np.arange(3000, dtype="i4").reshape(50, 60) * self.random.randrange(999)
        ids = np.arange(self.random.choice((0, 1, 700)), dtype="u8") * 2**54 + number
        step = self.steps[number] = Step(field, error, gap.start < gap.stop, ids, mesh)
        if keep_last:
            self.keep({*range(number + 1 - keep_last, number + 1), *self.milestones()})
        return step, is_mesh_new

    def run_job(self):
        job, ranks = self.plan_job()
        if self.comm:
            team = self.comm.Split(self.comm.rank < ranks)
            if self.comm.rank < ranks:
                job(team, dies=False)
            team.Free()
            self.comm.Barrier()
        elif not self.one_in(3):
            job(None, dies=False)
        elif child := os.fork():
            assert os.waitpid(child, 0)[1] == 0
        else:
            try:
                job(None, dies=True)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(1)

    def prune(self):
        last = self.random.randint(1, 4)
        self.keep({*list(self.steps)[-last:], *self.milestones()})
        if self.is_first:
            every = ("--keep-every", self.every) if self.every else ()
            command("prune", self.path, "--keep-last", last, *every)
        if self.comm:
            self.comm.Barrier()

    def write(self):
        for job in range(JOBS):
            if job and self.one_in(4):
                self.prune()
                self.check(self.path, self.comm)
            self.run_job()
            self.check(self.path, self.comm)

    def check(self, location, comm=None):
        options = self.draw(READING)
        with tuff.open(location, options=options, comm=comm) as reader:
            assert [step.number for step in reader.steps] == list(self.steps)
            for number, want in self.steps.items():
                step = reader.step(number, comm=comm)
                assert (step["title"][()], step.attrs["cycle"]) == (f"step {number}", number)
                np.testing.assert_array_equal(step["ids"][:], want.ids)
                np.testing.assert_array_equal(
                    step["mesh"][:] if "mesh" in step else None, want.mesh
                )
                try:
                    assert np.abs(step["field"][:] - want.field).max() <= want.error
                except LookupError:
                    assert want.has_gap and options["gaps"] == "error"
                else:
                    assert not want.has_gap or options["gaps"] == "fill"
        if comm:
            comm.Barrier()

    def check_commands(self, location):
        """Those that only read."""
        last = max(self.steps)
        assert "bad" not in command("inspect", location).split()
        command("verify", location)
        assert command("status", "--last-good-step", location) == f"{last}\n"
        if self.has_counters:
            assert json.loads(command("profile", "--json", location))["steps"][-1]["step"] == last
        if self.has_trace:
            assert "commit" in command("trace", "--step", last, location)
        command("replay", "--force", "-o", "sync=none", location, "replayed.tuff")
        assert outline("replayed.tuff") == outline(self.path)
        command("convert", "--force", "-o", "sync=none", location, "converted.tuff")
        command("diff", location, "converted.tuff")

    def check_recovery(self):
        shutil.copytree(self.path, "damaged.tuff")
        os.remove("damaged.tuff/index")
        command("recover", "damaged.tuff", "recovered.tuff")
        self.check("recovered.tuff")
        shutil.rmtree("damaged.tuff")
        shutil.rmtree("recovered.tuff")


def outline(path):
    with tuff.open(path) as reader:
        return [
            {name: (v.shape, v.dtype, [b.count for b in v.blocks]) for name, v in step.items()}
            for step in reader.steps
        ]


def write_on_ranks(seeds):
    """Leaves each run's model for the test, as a rank cannot start a command that uses MPI."""
    from mpi4py import MPI

    for seed in seeds:
        print("seed", seed, flush=True)
        run = Run(seed, MPI.COMM_WORLD)
        run.write()
        run.comm = None
        if run.is_first:
            Path(f"{seed}.model").write_bytes(pickle.dumps(run))
