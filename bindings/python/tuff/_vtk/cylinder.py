"""A plane through the axis of a thetaMode mesh, which is stored as modes in the angle."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._axes import Axis
from .._openpmd import Mesh


class Plane:
    """Its "x" is the radius at the angle. Where the mesh reaches the axis, the plane goes on to
    negative x, with the values at the opposite angle."""

    def __init__(self, mesh: Mesh, angle: float) -> None:
        self._mesh = mesh
        self._angle = -angle if "imag=-" in str(mesh.record.get("geometryParameters")) else angle
        self.dtype = np.result_type(mesh.dtype, "f4")
        axes = list(mesh.axes[1:])
        self._radial = int(axes[1].label == "r")
        r = axes[self._radial]
        on_axis = abs(r.origin) <= 1e-6 * r.spacing
        beside_axis = math.isclose(2 * r.origin, r.spacing, rel_tol=1e-6)
        self._opposite = max(r.size - on_axis, 0) if on_axis or beside_axis else 0
        origin = r.origin - self._opposite * r.spacing
        axes[self._radial] = Axis("x", self._opposite + r.size, origin, r.spacing)
        self.axes = tuple(axes)

    def read(self, box: tuple[slice, ...], *, out: NDArray[Any]) -> None:
        count, size = self._mesh.shape[0], self._mesh.shape[1 + self._radial]
        across = np.arange(box[self._radial].start, box[self._radial].stop)
        is_opposite = across < self._opposite
        radii = np.where(is_opposite, size - 1 - across, across - self._opposite)
        stored = list(box)
        stored[self._radial] = slice(radii.min(), radii.max() + 1)
        angles = self._angle + math.pi * is_opposite

        plane = np.moveaxis(out, self._radial, -1)
        plane[...] = 0
        for index in range(count):  # mode 0, then the real and the imaginary part of each other
            part = np.moveaxis(self._mesh[(index, *stored)], self._radial, -1)
            wave = np.sin if index and index % 2 == 0 else np.cos
            plane += part[:, radii - radii.min()] * wave((index + 1) // 2 * angles)
