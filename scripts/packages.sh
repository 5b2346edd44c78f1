# shellcheck shell=bash
# Part of ./run: finds what is missing, and installs it where apt can. Each need is probed by use,
# not by package name, so that a user's own MPI or HDF5 (a module, Spack, conda) counts.

has() {
    local program
    for program; do
        command -v "$program" >/dev/null || return 1
    done
}

has_library() {
    pkg-config --exists "$1" 2>/dev/null
}

has_header() {
    echo "#include <$1>" | "${CC:-cc}" -E - >/dev/null 2>&1
}

has_hdf5() {
    has h5cc || has h5pcc || has_library hdf5 || [[ -n ${HDF5_ROOT:-} ]]
}

mpi_packages() {
    if has ompi_info; then # complete the Open MPI that is there
        echo libopenmpi-dev openmpi-bin
    elif grep -qsx 'UBUNTU_CODENAME=noble' /etc/os-release; then
        echo libopenmpi-dev openmpi-bin # Ubuntu 24.04's MPICH starts every process as rank 0 of 1
    else
        echo libmpich-dev mpich
    fi
}

has_mpi() {
    has mpiexec && echo '#include <mpi.h>' | mpicc -E -x c - >/dev/null 2>&1
}

cmake_settings=

# note_settings FOLDER [CMAKE OPTIONS]: what the folder was configured with, then what changes now.
note_settings() {
    cmake_settings=$(
        grep -s '^TUFF_' "$1/CMakeCache.txt" || true
        printf '%s\n' "${@:2}"
    )
}

# is_off NAME: whether the option TUFF_NAME is, so that its packages are not needed.
is_off() {
    local value
    value=$(sed -nE "s/^(-D)?TUFF_$1(:[A-Z]+)?=//p" <<<"$cmake_settings" | tail -n 1)
    [[ ${value^^} =~ ^(OFF|NO|N|FALSE|0)$ ]]
}

# Each missing_GROUP prints the Debian packages that the group lacks.
missing_build() {
    has_header stdio.h || echo gcc libc6-dev
    has cmake || echo cmake
    has ninja || has make || echo ninja-build make # plain cmake, as in a user's project, wants make
    has pkg-config || echo pkg-config
    has python3 || echo python3
    has_library blosc || echo libblosc-dev
    has_library libxxhash || echo libxxhash-dev
    is_off HDF5 || has_hdf5 || echo libhdf5-dev
    is_off MPI || has_mpi || mpi_packages
}

missing_optional() {
    is_off ZFP || has_header zfp.h || echo libzfp-dev
    is_off FORTRAN || has "${FC:-gfortran}" || echo gfortran
    is_off TESTS || has "${CXX:-c++}" || echo g++
    is_off CURL || has_header curl/curl.h || echo libcurl4-openssl-dev
    is_off BZIP2 || has_header bzlib.h || echo libbz2-dev
    is_off ZIP || has_header zip.h || echo libzip-dev
    is_off ZIP || is_off PACK || has_header archive.h || echo libarchive-dev
    is_off ZIP || is_off PACK || has_library libdeflate || echo libdeflate-dev
    is_off ZIP || is_off TESTS || has zip unzip || echo zip unzip
}

missing_fuzz() {
    has clang || echo clang
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address -x c - -o /dev/null 2>/dev/null || echo libclang-rt-dev
    has llvm-symbolizer || echo llvm
}

missing_lint() {
    has git || echo git
    has clang-format || echo clang-format
    has clang-tidy || echo clang-tidy
    has clang || echo clang
    [[ -e /usr/aarch64-linux-gnu/include/stdio.h ]] || echo libc6-dev-arm64-cross
    has shellcheck || echo shellcheck
}

apt_install() {
    local as_root=()
    has apt-get || return 1
    if ((EUID != 0)); then
        has sudo || return 1
        as_root=(sudo)
    fi
    echo "Installing $*" >&2
    # Stages of CI may get here together, and `update` waits for no lock.
    local apt=(flock "${BASH_SOURCE[0]}" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=120)
    "${apt[@]}" update >&2 || true # one dead source need not stop the install
    "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

# need_packages GROUP...
need_packages() {
    local group required=() optional=()
    read -ra required <<<"$(for group; do "missing_$group"; done | xargs)"
    read -ra optional <<<"$(missing_optional | xargs)"
    if ((${#required[@]} + ${#optional[@]} == 0)) || apt_install "${required[@]}" "${optional[@]}"; then
        return
    fi
    if ((${#required[@]} > 0)); then
        die "please install these, or your system's packages for them: ${required[*]}
To build without MPI or HDF5: ./run build -DTUFF_MPI=OFF -DTUFF_HDF5=OFF"
    fi
    echo "run: going on without the optional ${optional[*]}" >&2
}
