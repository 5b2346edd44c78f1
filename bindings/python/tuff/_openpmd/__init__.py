"""openPMD's series, iterations, meshes and species, with nothing but NumPy.

iteration = Iterations("diags/openpmd_%T.bp")[-1]
ey = iteration.meshes["E/y"]
cells, z = ey[:, 8, :], ey.axes[0].places()
"""

from .iteration import Iteration, Species, species_in
from .records import Component, Mesh
from .series import Iterations
from .storage import NotOpenPMD

__all__ = ["Component", "Iteration", "Iterations", "Mesh", "NotOpenPMD", "Species", "species_in"]
