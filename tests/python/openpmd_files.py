"""Small openPMD series whose values are known."""

import numpy as np

import tuff

FIELD = [1.0, 1, -3, -1, 0, 0, 0]
LENGTH = [1.0, 0, 0, 0, 0, 0, 0]
ENCODINGS = ["fileBased", "groupBased", "variableBased"]


def cells(n, shape=(4, 3)):
    return np.arange(float(np.prod(shape))).reshape(shape) + 100 * n


class Iteration:
    def __init__(self, writer, path, number):
        self.writer, self.path, self.number = writer, path, number
        self.set("", time=0.5 * number, timeUnitSI=1e-15, dt=0.5)

    def set(self, name, **attributes):
        for key, value in attributes.items():
            self.writer.attrs[f"{self.path}/{name}".rstrip("/") + f"/{key}"] = value
        if self.path == "/data" and name:
            self.writer.attrs[f"__openPMD_groups/data/{name}"] = np.uint64(self.writer.step)

    def component(self, name, data, unit, **more):
        """data is an array, or a constant and its shape."""
        if isinstance(data, tuple):
            self.set(name, value=data[0], shape=np.array(data[1], "u8"))
        elif data is not None:
            self.writer[f"{self.path}/{name}"] = data
        self.set(name, unitSI=unit, **more)

    def mesh(self, name, data, position=(0.0, 0.0), unit=1.0, **record):
        usual = {"axisLabels": ["z", "x"], "dataOrder": "C", "geometry": "cartesian"}
        usual |= {"gridSpacing": [2.0, 1.0], "gridGlobalOffset": [0.0, -1.0], "gridUnitSI": 1e-6}
        usual |= {"unitDimension": FIELD, "timeOffset": 0.0}
        self.set(f"fields/{name.partition('/')[0]}", **usual | record)
        self.component(f"fields/{name}", data, unit, position=list(position))

    def column(self, name, data, unit=1.0, **record):
        species, first, *_ = name.split("/")
        self.set(f"particles/{species}")
        self.set(f"particles/{species}/{first}", **record)
        self.component(f"particles/{name}", data, unit)


def write_series(fill, numbers=(0, 5, 10), encoding="fileBased", name="s_%T.tuff", **options):
    """fill(iteration) writes each. Returns the path or pattern."""
    files = encoding == "fileBased"
    for group in [[n] for n in numbers] if files else [numbers]:
        path = name.replace("%T", str(group[0]) if files else "all")
        with tuff.open(path, "w", options={"sync": "none", **options}) as f:
            root = {"openPMD": "1.1.0", "basePath": "/data/%T/", "iterationEncoding": encoding}
            root |= {"meshesPath": "fields/", "particlesPath": "particles/"}
            f.attrs.update({f"/{key}": value for key, value in root.items()})
            for n in group:
                iteration = Iteration(f, "/data" + f"/{n}" * (encoding != "variableBased"), n)
                if encoding == "variableBased":
                    iteration.set("", snapshot=np.array([n], "u8"))
                fill(iteration)
                f.commit()
    return name if files else path
