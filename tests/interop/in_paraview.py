"""usage: pvpython in_paraview.py PLUGIN DATASET PNG

Has ParaView's own filters read WarpX's step 60 through the plugin, and draws the manual's picture.
Under a parallel pvbatch, it also checks that each process has only its piece.
"""

import inspect
import runpy
import sys
from pathlib import Path

import numpy as np
from paraview import servermanager
from paraview import simple as pv

plugin, dataset, picture = sys.argv[1:]
if not hasattr(inspect, "getargspec"):  # without which ParaView 5.11.0 loads no Python plugin
    inspect.getargspec = inspect.getfullargspec
pv.LoadPlugin(plugin)
step = sys.modules["tuff"].open(dataset).step(0).group("data/60")
processes = servermanager.ActiveConnection.GetNumberOfDataPartitions()


def updated(port):
    port.UpdatePipeline(reader.TimestepValues[0])
    return port


def shares_of(port, count_of):
    output = port.SMProxy.GetOutputPort(port.Port)
    return [count_of(output.GetRankDataInformation(rank)) for rank in range(processes)]


reader = pv.OpenDataFile(dataset)
assert reader.GetXMLName() == "TuffReader"
assert list(reader.TimestepValues) == [step.attrs["time"]]
assert list(reader.Meshes) == ["B", "E", "j", "rho"]
reader.Meshes, reader.Species, reader.ParticleArrays = ["E"], ["electrons"], ["momentum"]
meshes, particles = (updated(pv.OutputPort(reader, port)) for port in (0, 1))
assert set(meshes.PointData.keys()) - {"vtkGhostType"} == {"E/y", "E/z"}
assert particles.PointData.keys() == ["momentum"]

ey, grid = step["fields/E/y"], step.group("fields/E").attrs
# A parallel ParaView asks for ghost cells too. They count in a share, but not in an integral.
cells = np.prod(np.subtract(ey.shape, 1))
assert max(shares_of(meshes, lambda part: part.GetNumberOfCells())) < 1.5 * cells / processes
volume = updated(pv.IntegrateVariables(meshes)).CellData["Volume"].GetRange()
np.testing.assert_allclose(volume, cells * np.prod(grid["gridSpacing"]), rtol=1e-6)
for cell in ((3, 7, 9), (12, 8, 5), (20, 4, 11)):
    zyx = grid["gridGlobalOffset"] + grid["gridSpacing"] * (ey.attrs["position"] + cell)
    probe = pv.ProbeLocation(meshes)
    probe.ProbeType.Center = zyx[::-1].tolist()
    found = updated(probe).PointData["E/y"].GetRange()
    np.testing.assert_allclose(found, ey[cell], atol=1e-5 * ey.max())  # its place is a float32

z = step["particles/electrons/position/z"][...]
shares = shares_of(particles, lambda part: part.GetNumberOfPoints())
assert sum(shares) == len(z) and max(shares) < 1.2 * len(z) / processes, shares
assert particles.GetDataInformation().GetBounds()[4:] == (z.min(), z.max())
pz = step["particles/electrons/momentum/z"]
assert particles.PointData["momentum"].GetRange(2) == (pz.min(), pz.max())

runpy.run_path(str(Path(__file__).with_name("picture.py")))
version = pv.GetParaViewSourceVersion().split()[-1]
print(f"ParaView passed, and drew {picture}. Version: {version}. Processes: {processes}")
