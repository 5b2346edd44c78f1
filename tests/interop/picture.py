"""The picture in docs/tasks/paraview.md. usage: pvpython picture.py PLUGIN DATASET PNG"""

import sys

from paraview import simple as pv

plugin, dataset, picture = sys.argv[1:]

pv.LoadPlugin(plugin)
reader = pv.TuffReader(FileName=dataset, Meshes=["E"], Species=["electrons_n"])
meshes, particles = pv.OutputPort(reader, 0), pv.OutputPort(reader, 1)

plane = pv.Slice(meshes)
plane.SliceType.Normal = [0, 1, 0]
field = pv.Show(plane, Ambient=1, Diffuse=0)
pv.ColorBy(field, ("POINTS", "E/y"))
electrons = pv.Show(particles, PointSize=6, RenderPointsAsSpheres=1)
pv.ColorBy(electrons, ("POINTS", "momentum", "Z"))

view = pv.GetActiveView()
view.ViewSize = [720, 400]
pv.LoadPalette("WhiteBackground")
pv.Show(pv.Outline(meshes), AmbientColor=[0, 0, 0], DiffuseColor=[0, 0, 0])
pv.GetColorTransferFunction("E/y").RescaleTransferFunction(-4e12, 4e12)
pv.GetColorTransferFunction("momentum").ApplyPreset("Viridis (matplotlib)")
for shown, title, place in ((field, "Ey (V/m)", 0.03), (electrons, "pz (kg m/s)", 0.85)):
    shown.SetScalarBarVisibility(view, True)
    bar = pv.GetScalarBar(shown.LookupTable, view)
    bar.Title, bar.ComponentTitle, bar.TitleFontSize, bar.LabelFontSize = title, "", 14, 12
    bar.WindowLocation, bar.Position, bar.ScalarBarLength = "Any Location", [place, 0.3], 0.5
pv.Render()
view.CameraPosition, view.CameraFocalPoint, view.CameraViewUp = [0.25, 1, 0.3], [0, 0, 0], [0, 0, 1]
pv.ResetCamera()
view.GetActiveCamera().Zoom(1.3)
pv.SaveScreenshot(picture, CompressionLevel=9)
