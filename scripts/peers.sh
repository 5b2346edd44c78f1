# shellcheck shell=bash disable=SC2154
# Part of ./run, which sets root: installs tuff's peers from conda-forge into .deps/.
# Each ADIOS2 package for the benchmark brings its own MPICH and parallel HDF5.

adios2_version=2.12.1
adios2_blosc_version=2.11.0 # the package of 2.12.1 has no Blosc operator
warpx_version=26.10
pysz_version=1.1.0
# shellcheck disable=SC2034
zarr_packages=(zarr==3.1.6 fsspec==2026.9.0 aiohttp==3.14.5)

# Prints where a version of ADIOS2 is installed, or nothing.
peer_prefix() {
    if compgen -G "$root/.deps/adios2-$1/conda-meta/adios2-*" >/dev/null; then
        echo "$root/.deps/adios2-$1"
    fi
}

find_conda() {
    type -P micromamba mamba conda | head -n 1 || true
}

# conda_create PREFIX PACKAGE...
conda_create() {
    local conda
    conda=$(find_conda)
    if [[ -z $conda ]]; then
        echo "run: installing $2 needs micromamba, mamba or conda" >&2
        return 1
    fi
    echo "Installing ${*:2} into .deps/" >&2
    "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
        "${@:2}" >&2
}

fetch_peers() {
    local version
    for version in "$adios2_version" "$adios2_blosc_version"; do
        [[ -n $(peer_prefix "$version") ]] ||
            conda_create "$root/.deps/adios2-$version" "adios2=$version=mpi_mpich*" ||
            echo "run: ADIOS2 $version is left out" >&2
    done
}

# Prints the Python that runs the benchmark. If WarpX can be had, that is the one beside it, which
# also has SZ3 and Matplotlib, and WarpX has then made the benchmark's samples.
bench_python() {
    local prefix=$root/.deps/warpx-$warpx_version samples=$root/.deps/warpx-samples
    local python=$prefix/bin/python
    if [[ ! -x $python ]] && ! conda_create "$prefix" "warpx=$warpx_version" matplotlib-base pip; then
        echo python3
        return
    fi
    "$python" -c 'import pysz' 2>/dev/null ||
        "$python" -m pip install --quiet --root-user-action=ignore "pysz==$pysz_version" >&2 || true
    if [[ ! -f $samples/fields ]]; then
        echo "Running WarpX, once, for about two minutes of one core" >&2
        "$python" "$root/bench/warpx/make_samples.py" "$samples" >&2 || true
    fi
    echo "$python"
}

# need_pinned NAME PACKAGE...: makes .deps/NAME an environment of exactly these.
need_pinned() {
    local prefix=$root/.deps/$1
    [[ -f $prefix/pins && $(<"$prefix/pins") == "${*:2}" ]] && return
    rm -rf "$prefix"
    conda_create "$prefix" "${@:2}" || die "$2 and its peers could not be installed"
    echo "${*:2}" >"$prefix/pins"
}

# The servers that URLs are tested against. Debian's nginx would start a service.
need_servers() {
    if [[ -z $(find_conda) ]]; then
        echo "run: without micromamba, mamba or conda, the tests with nginx and S3 are skipped" >&2
    else
        need_pinned servers seaweedfs=4.18 nginx=1.31
    fi
}

# The programs that `./run interop` holds tuff against.
fetch_interop_peers() {
    need_pinned interop "adios2=$adios2_version=nompi*" openpmd-api=0.17 openpmd-viewer=1.11 \
        warpx=26.09 h5py=3.16 hdf5=2.2
}
