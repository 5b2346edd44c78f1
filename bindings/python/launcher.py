#!/usr/bin/env python3
"""The `tuff` that pip installs. It becomes the program in the package, without importing NumPy."""

import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("tuff")
if package is None or package.origin is None:
    sys.exit(f"tuff: {sys.executable} does not find the package tuff")
program = os.path.join(os.path.dirname(package.origin), "bin", "tuff")

for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
scripts = os.path.dirname(os.path.realpath(__file__))  # where `tuff plot` finds tuff-plot
os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
os.execv(program, [program, *sys.argv[1:]])
