#!/usr/bin/env bash
# Installs the build in $1, moves the prefix, and uses it from outside with no library path set.
# shellcheck source=tests/install/checks.sh
source "$(dirname "$0")/checks.sh"

# run_consumers FOLDER
run_consumers() {
    rm -rf minimal.tuff
    expect 'x[1:3] = 1.5 2.5' "$1/serial"
    ((!WITH_MPI)) || expect 'steps: 1' "$1/parallel"
}

install_and_move "$1"
cp -R "$here/consumer" consumer
cp "$examples/minimal.c" consumer

"$CMAKE" -S consumer -B by-cmake -DCMAKE_PREFIX_PATH="$prefix" -DMPI_C_COMPILER="$MPICC"
"$CMAKE" --build by-cmake
run_consumers by-cmake

mkdir by-pkg-config
build_with_pkg_config "$CC" tuff consumer/minimal.c by-pkg-config/serial
((!WITH_MPI)) || build_with_pkg_config "$MPICC" tuff-mpi consumer/parallel.c by-pkg-config/parallel
run_consumers by-pkg-config

expect "built with: $FEATURES " "$prefix/bin/tuff" --version
expect '{4}' "$prefix/bin/tuff" ls minimal.tuff
if ((WITH_HDF5)); then
    "$prefix/bin/tuff" convert "$examples/data/warpx3d_h5_000060.h5" warpx.tuff
    expect '{1670}' "$prefix/bin/tuff" ls warpx.tuff
fi

# A tool in the condition of an `if` could fail unnoticed.
symbols=$(nm -D --defined-only "$prefix/$LIBDIR"/libtuff*.so)
expect ' T tuff_commit' echo "$symbols"
if grep ' [A-Z] ' <<<"$symbols" | grep -v ' tuff_\| _'; then
    echo "the libraries export more than tuff_*" >&2
    exit 1
fi
loaded=$(ldd "$prefix/$LIBDIR/libtuff.so" "$prefix/bin/tuff")
expect libblosc echo "$loaded"
if grep 'libmpi\|libhdf5' <<<"$loaded"; then
    echo "libtuff or the command loads MPI or HDF5" >&2
    exit 1
fi
