import os
import sys
from pathlib import Path

from support import INTEGERS, on_ranks

# -m mpi4py ends all ranks when one fails.
RANKS = (sys.executable, "-m", "mpi4py", str(Path(__file__).with_name("ranks.py")))


def test_integers_cross_between_c_and_python():
    program = os.environ.get("INTEGERS")
    on_ranks(4, program, "write", "from_c.tuff")
    on_ranks(3, *RANKS, "read_integers", "write_integers")
    checked = on_ranks(2, program, "read", "from_python.tuff").splitlines()
    assert sorted(checked) == sorted(f"{name} {row}" for name in INTEGERS for row in range(3))


def test_collective_calls():
    on_ranks(
        3,
        *RANKS,
        "null_blocks_and_long_messages",
        "errors_reach_every_rank",
        "an_exception_on_one_rank_drops_the_step",
        "an_exception_is_an_abort_and_a_close",
        "a_rank_leaves_while_the_others_wait_elsewhere",
        "parts_of_the_world_write_apart",
        "ranks_share_a_subfile_if_they_can_share_memory",
        "a_missing_rank_is_a_timeout",
        MPIR_CVAR_NUM_CLIQUES="2",  # to MPICH, two nodes
    )
