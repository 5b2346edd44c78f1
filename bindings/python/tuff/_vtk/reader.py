"""The algorithm: its settings, and its answers to the pipeline's requests."""

from __future__ import annotations

import math
import os
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkDataArraySelection
from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet, vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .._openpmd import Iteration
from .frames import Frame, meshes_of, open_frames
from .images import Piece, read_images
from .points import read_points, records_of

MESHES, PARTICLES = range(2)


def _offer(choice: Any, names: Iterable[str]) -> None:
    """New names start out chosen, unless the user has turned others off."""
    chosen = choice.GetNumberOfArraysEnabled() == choice.GetNumberOfArrays()
    for name in names:
        choice.AddArray(name, chosen)


def _fill(output: Any, parts: Sequence[tuple[str, Any]]) -> None:
    """All processes name the same parts, even those of which they have nothing."""
    output.SetNumberOfPartitionedDataSets(len(parts))
    for index, (name, part) in enumerate(parts):
        output.GetMetaData(index).Set(vtkCompositeDataSet.NAME(), name)
        if part is not None:
            output.SetPartition(index, 0, part)


class DatasetReader(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """Output 0 has an image for each grid, and output 1 the points of each species."""

    def __init__(self) -> None:
        super().__init__(
            nInputPorts=0, nOutputPorts=2, outputType="vtkPartitionedDataSetCollection"
        )
        self._paths: list[str] = []
        self._opened: list[str] = []
        self._frames: Sequence[Frame] = []
        self._times: list[float] = []
        self._degrees = 0.0
        self._meshes, self._species, self._records = (self._new_choice() for _ in range(3))

    def _new_choice(self) -> Any:
        choice, this = vtkDataArraySelection(), weakref.ref(self)
        choice.AddObserver("ModifiedEvent", lambda *_: (reader := this()) and reader.Modified())
        return choice

    def AddFileName(self, path: str | os.PathLike[str]) -> None:
        """A dataset, a pattern of datasets, or a .pmd file. Several make a series."""
        self._paths.append(os.fsdecode(path))
        self.Modified()

    def ClearFileNames(self) -> None:
        self._paths = []
        self.Modified()

    def SetAngle(self, degrees: float) -> None:
        """Where a thetaMode mesh is cut."""
        self._degrees = degrees
        self.Modified()

    def GetMeshes(self) -> Any:
        return self._meshes

    def GetSpecies(self) -> Any:
        return self._species

    def GetParticleArrays(self) -> Any:
        return self._records

    def GetTimestepValues(self) -> list[float] | None:
        return self._times or None

    def _offer_all_of(self, frame: Frame) -> None:
        _offer(self._meshes, meshes_of(frame))
        if isinstance(frame, Iteration):
            _offer(self._species, frame.species)
            for species in frame.species.values():
                _offer(self._records, records_of(species))

    def _open(self) -> None:
        """Only the ends of a series are listed. What lies between is offered once it is visited."""
        self._opened, self._frames, self._times = [], [], []
        if self._paths:
            self._frames, self._times = open_frames(self._paths)
        for end in (0, -1) if self._times else ():
            self._offer_all_of(self._frames[end])
        self._opened = list(self._paths)

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        if self._paths != self._opened:
            self._open()
        for port in (MESHES, PARTICLES):
            info = outputs.GetInformationObject(port)
            info.Set(self.CAN_HANDLE_PIECE_REQUEST(), 1)
            info.Remove(Pipeline.TIME_STEPS())
            info.Remove(Pipeline.TIME_RANGE())
            if self._times:
                info.Set(Pipeline.TIME_STEPS(), self._times, len(self._times))
                info.Set(Pipeline.TIME_RANGE(), [self._times[0], self._times[-1]], 2)
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:
        if not self._times:
            return 1
        asked = outputs.GetInformationObject(max(request.Get(Pipeline.FROM_OUTPUT_PORT()), 0))
        piece = Piece(
            asked.Get(Pipeline.UPDATE_PIECE_NUMBER()),
            asked.Get(Pipeline.UPDATE_NUMBER_OF_PIECES()) or 1,
            asked.Get(Pipeline.UPDATE_NUMBER_OF_GHOST_LEVELS()),
        )
        index = 0
        if asked.Has(Pipeline.UPDATE_TIME_STEP()):  # the nearest, since users type times rounded
            time = min(max(asked.Get(Pipeline.UPDATE_TIME_STEP()), self._times[0]), self._times[-1])
            index = int(np.argmin(np.abs(np.subtract(self._times, time))))
        frame = self._frames[index]
        self._offer_all_of(frame)

        meshes = {
            x: parts for x, parts in meshes_of(frame).items() if self._meshes.ArrayIsEnabled(x)
        }
        images = read_images(meshes, piece, math.radians(self._degrees))
        species = frame.species if isinstance(frame, Iteration) else {}
        points = [
            (name, read_points(species[name], self._records.ArrayIsEnabled, piece))
            for name in filter(self._species.ArrayIsEnabled, species)
        ]
        for port, parts in ((MESHES, images), (PARTICLES, points)):
            output = self.GetOutputData(outputs, port)
            _fill(output, parts)
            output.GetInformation().Set(vtkDataObject.DATA_TIME_STEP(), self._times[index])
        return 1
