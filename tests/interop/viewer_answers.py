"""Saves all that openPMD-viewer reads from a series. It runs in the viewer's environment.

usage: viewer_answers.py FOLDER BACKEND OUTPUT
"""

import sys

import numpy as np
from openpmd_viewer import OpenPMDTimeSeries
from scipy.constants import c


def fields(series, n):
    for field in series.avail_fields:
        facts = series.fields_metadata[field]
        components, cuts = facts["avail_components"] or [None], {"": {}}
        if facts["geometry"] == "thetaMode":  # x and y are only the viewer's sums of r and t
            components = [name for name in components if name not in ("x", "y")]
            modes = [int(m) for m in facts["avail_circ_modes"] if m != "all"]
            cuts = {f"{m}": {"m": m, "theta": 0.7} for m in modes}
        for component in components:
            name = "/".join(filter(None, [field, component]))
            for mode, cut in cuts.items():
                cells, info = series.get_field(field, component, iteration=n, **cut)
                yield f"cells {name} {mode}", cells
            yield f"time {name} ", info.time
            yield f"labels {name} ", list(info.axes.values())
            for label in info.axes.values():
                yield f"axis {name} {label}", getattr(info, label)


def particles(series, n):
    for species in series.avail_species or []:
        names = series.avail_record_components[species]
        for name, values in zip(names, series.get_particle(names, species, iteration=n)):
            yield f"column {species} {name}", values


def main(folder, backend, output):
    series = OpenPMDTimeSeries(folder, backend=backend)
    answers = {"iterations": series.iterations, "times": series.t, "c": c}
    for n in series.iterations:
        for key, value in (*fields(series, n), *particles(series, n)):
            answers[f"{n} {key}"] = value
    np.savez(output, **answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
