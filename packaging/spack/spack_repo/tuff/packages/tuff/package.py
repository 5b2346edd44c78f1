# mypy: ignore-errors
# Only Spack has the modules that this imports.
from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

# The variants that are options of CMake, such as TUFF_MPI.
FEATURES = ("mpi", "fortran", "tools", "hdf5", "zfp", "blosc2", "bzip2", "zip", "pack", "curl")


class Tuff(CMakePackage):
    """Self-describing, block-structured parallel I/O for simulations."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the clone that holds this recipe

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("mpi", default=True, description="Build the library for MPI")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("tools", default=True, description="Build the tuff command")
    variant("hdf5", default=True, description="Convert from and to HDF5", when="+tools")
    variant("zfp", default=True, description="Compress with ZFP")
    variant("blosc2", default=True, description="Read ADIOS2's files that use C-Blosc2")
    variant("bzip2", default=True, description="Read ADIOS2's files that use bzip2")
    variant("zip", default=True, description="Read ZIP archives in place")
    variant("pack", default=True, description="Build tuff pack", when="+tools+zip")
    variant("curl", default=True, description="Read from URLs")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("c-blosc@1.21:1")
    depends_on("xxhash@0.8:")
    depends_on("mpi@3:", when="+mpi")
    depends_on("hdf5@1.10:", when="+hdf5")
    depends_on("zfp@1: bsws=64", when="+zfp")
    depends_on("c-blosc2", when="+blosc2")
    depends_on("bzip2", when="+bzip2")
    depends_on("libzip", when="+zip")
    depends_on("libarchive", when="+pack")
    depends_on("libdeflate", when="+pack")
    depends_on("curl@7.86: libs=shared", when="+curl")  # tuff loads it at the first URL

    def cmake_args(self) -> list:
        args = [self.define_from_variant("BUILD_SHARED_LIBS", "shared")]
        args.append(self.define("TUFF_TESTS", False))
        for name in FEATURES:
            args.append(self.define(f"TUFF_{name.upper()}", self.spec.satisfies(f"+{name}")))
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        return args
