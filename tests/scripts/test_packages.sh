#!/usr/bin/env bash
# On a bare system, ./run asks for the packages of just those parts that are switched on.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source "$(dirname "$0")/../../scripts/packages.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

has() { false; }
has_library() { false; }
has_header() { false; }
mpi_packages() { echo mpi; }
unset HDF5_ROOT

# expect PACKAGES [CMAKE OPTIONS]
expect() {
    local found
    note_settings "$folder" "${@:2}"
    found=$({ missing_build && missing_optional; } | sed '1,/xxhash/d' | xargs)
    [[ $found == "$1" ]] || { echo "with '${*:2}': '$found', expected '$1'" >&2 && exit 1; }
}

expect 'libhdf5-dev mpi libzfp-dev gfortran g++ libcurl4-openssl-dev libbz2-dev libzip-dev libarchive-dev libdeflate-dev zip unzip'
expect 'libzfp-dev gfortran g++ libcurl4-openssl-dev libbz2-dev libzip-dev libarchive-dev libdeflate-dev zip unzip' -DTUFF_MPI=OFF -D TUFF_HDF5=0
expect 'libhdf5-dev mpi g++' -DTUFF_ZFP=off -DTUFF_FORTRAN:BOOL=NO -DTUFF_BZIP2=False \
    -DTUFF_ZIP=OFF -DTUFF_CURL=N
printf 'TUFF_MPI:BOOL=OFF\nTUFF_HDF5:BOOL=ON\n' >"$folder/CMakeCache.txt"
expect 'libhdf5-dev libzfp-dev gfortran g++ libcurl4-openssl-dev libbz2-dev libzip-dev libarchive-dev libdeflate-dev zip unzip'
expect 'mpi libzfp-dev gfortran g++ libcurl4-openssl-dev libbz2-dev libzip-dev libarchive-dev libdeflate-dev zip unzip' -DTUFF_MPI=ON -DTUFF_HDF5=OFF
