"""The plugin that ParaView loads. It is alone in its folder, which PV_PLUGIN_PATH may name."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

# ParaView has a Python of its own, which gets the package that this file lies in and nothing else:
# the NumPy beside that package may be one for another Python.
if "tuff" not in sys.modules:
    _package = Path(__file__).resolve().parents[1]
    _spec = importlib.util.spec_from_file_location("tuff", _package / "__init__.py")
    assert _spec is not None and _spec.loader is not None
    sys.modules["tuff"] = importlib.util.module_from_spec(_spec)
    try:
        _spec.loader.exec_module(sys.modules["tuff"])
    except BaseException:
        del sys.modules["tuff"]
        raise

from tuff import __version__
from tuff._vtk import DatasetReader

paraview_plugin_version = __version__

_PROPERTIES = """
<OutputPort index="0" name="Meshes"/>
<OutputPort index="1" name="Particles"/>
<StringVectorProperty name="FileName" command="AddFileName" clean_command="ClearFileNames"
    number_of_elements="0" repeat_command="1" animateable="0" panel_visibility="never">
  <FileListDomain name="files"/>
</StringVectorProperty>
<DoubleVectorProperty name="TimestepValues" command="GetTimestepValues" information_only="1"
    repeatable="1">
  <TimeStepsInformationHelper/>
</DoubleVectorProperty>
<DoubleVectorProperty name="Angle" command="SetAngle" number_of_elements="1" default_values="0"
    panel_visibility="advanced">
  <DoubleRangeDomain name="range" min="0" max="180"/>
  <Documentation>In degrees from x towards y: where a thetaMode mesh is cut.</Documentation>
</DoubleVectorProperty>
"""

if "paraview" in sys.modules:
    from paraview.util.vtkAlgorithm import smhint, smproperty, smproxy

    @smproxy.reader("tuff: datasets", "tuff bp bp4 bp5", is_directory=True, label="Tuff Reader")
    @smhint.xml('<ReaderFactory extensions="pmd zip" file_description="tuff: series, archives"/>')
    @smproperty.xml(_PROPERTIES)
    class TuffReader(DatasetReader):
        @smproperty.dataarrayselection("Meshes")
        def GetMeshes(self) -> Any:
            return super().GetMeshes()

        @smproperty.dataarrayselection("Species")
        def GetSpecies(self) -> Any:
            return super().GetSpecies()

        @smproperty.dataarrayselection("ParticleArrays")
        def GetParticleArrays(self) -> Any:
            return super().GetParticleArrays()

else:  # a script with plain VTK
    TuffReader = DatasetReader  # type: ignore[misc]
