#!/usr/bin/env bash
# Builds examples/cxx, which takes tuff in by FetchContent, and runs it. That is the one test that
# compiles the library again, so its static libraries then serve other projects too.
# shellcheck source=tests/install/checks.sh
source "$(dirname "$0")/checks.sh"

# The parent's settings include some that would break tuff's sources, or its archives.
"$CMAKE" -S "$examples/cxx" -B build -DBUILD_SHARED_LIBS=OFF -DTUFF_FORTRAN=ON \
    -DCMAKE_C_STANDARD=90 -DCMAKE_C_FLAGS='-ffast-math -flto' -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_INSTALL_LIBDIR="$LIBDIR" -DMPI_CXX_SKIP_MPICXX=ON
"$CMAKE" --build build --parallel 2
expect 'CMAKE_BUILD_TYPE:STRING= ' grep ^CMAKE_BUILD_TYPE: build/CMakeCache.txt

heat() {
    "$MPIEXEC" -n "$1" build/heat "${@:2}"
}
calm=$(heat 1 calm.tuff)
holds 'fingerprint at tick 40: ' "$calm"
# The first rank to call MPI_Abort ends the others, and mpiexec may drop even that one's message.
expect_failure '' "$MPIEXEC" -n 3 sh -c 'exec build/heat job.tuff 30 2>>errors'
expect rank grep -E '^rank (2: the solver has diverged|[01]: .*rank 2 (in|has) abandon)' errors
expect "resuming at tick 20 $calm" heat 2 job.tuff
"$TUFF" diff calm.tuff job.tuff

install_and_move build
symbols=$(nm --extern-only --defined-only --format=posix "$prefix/$LIBDIR"/libtuff*.a)
holds 'tuff_commit T' "$symbols"
if grep -v '^\(__\)\?tuff_\|:$\|^$' <<<"$symbols"; then
    echo "these names of the static libraries could clash with a program's" >&2
    exit 1
fi

build_with_pkg_config "$CC" tuff "$examples/minimal.c" serial --static
build_with_pkg_config "$MPICC" tuff-mpi "$here/consumer/parallel.c" parallel --static
build_with_pkg_config "$MPIFC" tuff-fortran-mpi "$examples/fortran/field.f90" field --static
expect 'x[1:3] = 1.5 2.5' ./serial
expect 'steps: 1' ./parallel
./field
rm -r field.tuff

for language in CXX Fortran; do
    "$CMAKE" -S "$here/without_c" -B $language -DLANGUAGE=$language -DCMAKE_PREFIX_PATH="$prefix"
    "$CMAKE" --build $language
done
expect 'steps: 1' CXX/parallel
Fortran/parallel
"$TUFF" verify field.tuff
