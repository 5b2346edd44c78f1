"""The examples of docs/reference/python.md."""

import doctest
import re
import shlex
import sys

from support import ROOT, on_ranks

from tuff import _plot

PAGE = ROOT / "docs/reference/python.md"


def example(language):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", PAGE.read_text(), re.M | re.S)
    return text


def test_the_session_and_the_commands(capsys):
    results = doctest.testfile(str(PAGE), module_relative=False, verbose=False)
    assert results.attempted > 0
    assert results.failed == 0
    for command in example("console").split("$ tuff plot ")[1:]:
        words, printed = command.split("\n", 1)
        assert _plot.main(shlex.split(words)) == 0
        assert capsys.readouterr().out == printed


def test_the_mpi_example():
    on_ranks(2, sys.executable, "-m", "mpi4py", "-c", example("python"))
