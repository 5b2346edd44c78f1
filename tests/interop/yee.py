"""Writes E and B on a Yee grid with openPMD-api. WarpX moves them to the cells' centres.

usage: yee.py PATTERN
"""

import sys

import numpy as np
import openpmd_api as io

LABELS = ["z", "y", "x"]
RANDOM = np.random.default_rng(0)


def write_mesh(mesh, is_on_edges, window):
    mesh.axis_labels, mesh.grid_spacing = LABELS, [0.3, 0.7, 1.1]
    mesh.grid_global_offset, mesh.grid_unit_SI = [window, -2.0, 5.0], 1e-6
    for name in LABELS:
        position = [0.5 * ((label == name) == is_on_edges) for label in LABELS]
        values = RANDOM.random((6, 5, 4))
        component = mesh[name]
        component.position, component.unit_SI = position, 3.0
        component.reset_dataset(io.Dataset(values.dtype, values.shape))
        component.store_chunk(values)


def main(pattern):
    series = io.Series(pattern, io.Access.create)
    for n in (0, 10):
        iteration = series.write_iterations()[n]
        iteration.time, iteration.time_unit_SI = 0.25 * n, 1e-15
        write_mesh(iteration.meshes["E"], True, 0.9 * n)
        write_mesh(iteration.meshes["B"], False, 0.9 * n)
        iteration.close()
    series.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
