# shellcheck shell=bash disable=SC2154
# Part of ./run, which sets root, build and cores: runs the tests, in each kind of build.

# run_tests FOLDER [CTEST OPTIONS]
run_tests() {
    (cd "$1" && ctest --output-on-failure --no-tests=error --parallel "$cores" "${@:2}")
}

# The quick and the sanitized tests share it, so that CI shows that it reaches a fault in each sweep.
sparse_sample=40

# run_quick_tests [CTEST OPTIONS]
run_quick_tests() {
    TEST_SAMPLE=${TEST_SAMPLE:-$sparse_sample} run_tests "$build" --label-exclude 'slow|large' "$@"
}

# configure_sanitized FOLDER SANITIZERS [CMAKE OPTIONS]
# Reports need only line numbers, and gcc's warnings misfire on instrumented code.
configure_sanitized() {
    TUFF_WERROR=OFF configure "$1" -DTUFF_SANITIZE="$2" -DCMAKE_BUILD_TYPE=Sanitize \
        --no-warn-unused-cli -DCMAKE_{C,CXX,Fortran}_FLAGS_SANITIZE='-Og -g1' "${@:3}"
}

# Tests free far less in one go than the usual quarantine holds, and filling it costs page faults.
# For a report with deeper stacks of allocations, set ASAN_OPTIONS=malloc_context_size=30.
quick_asan=quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1:malloc_context_size=5

# run_sanitized_tests FOLDER [CTEST OPTIONS]
# A report would end a program with status 1, which many tests expect of a command.
run_sanitized_tests() {
    ASAN_OPTIONS=exitcode=99:$quick_asan:${ASAN_OPTIONS:-} \
        UBSAN_OPTIONS=exitcode=99:${UBSAN_OPTIONS:-} \
        TSAN_OPTIONS=halt_on_error=1:${TSAN_OPTIONS:-} run_tests "$@"
}

# These check scripts, names or costs, or repeat another test with other options, so a sanitizer
# would see no code in them that it does not see elsewhere.
unsanitized=(bench install fortran_install scripts_checks frozen_interface frozen_help golden_reader
    example_restart scale_costs replay_proxy faults_crashes_async faults_races_async restart_async
    restart_kill_async profile_costs 'zero_blocks_(blosc|zfp|lorenzo)_mpi' ranks_mpi_contiguous_nodes
    remote_nginx remote_s3)

# test_memory [CTEST OPTIONS]
test_memory() {
    configure_sanitized "$build-sanitize" address,undefined
    cmake --build "$build-sanitize" --parallel "$cores"
    local names
    names=$(IFS='|' && echo "${unsanitized[*]}")
    TEST_SAMPLE=${TEST_SAMPLE:-$sparse_sample} run_sanitized_tests "$build-sanitize" \
        --label-exclude large --exclude-regex "^($names)$" "$@"
}

# test_threads [CTEST OPTIONS]
test_threads() {
    configure_sanitized "$build-threads" thread -DTUFF_{MPI,HDF5,FORTRAN}=OFF
    cmake --build "$build-threads" --parallel "$cores" --target thread_tests
    TEST_SAMPLE=${TEST_SAMPLE:-40} run_sanitized_tests "$build-threads" --label-regex threads "$@"
}

# test_open_mpi [CTEST OPTIONS]
# conda-forge's leaves the system's MPI as it is.
test_open_mpi() {
    local prefix=$root/.deps/openmpi folder=$build-openmpi
    [[ -x $prefix/bin/pytest ]] || conda_create "$prefix" openmpi mpi4py numpy pytest ||
        die "Open MPI could not be installed"
    # Its wrappers would look for conda's compilers.
    export OMPI_CC=${CC:-cc} OMPI_FC=${FC:-gfortran}
    configure "$folder" -DTUFF_HDF5=OFF -DMPIEXEC_EXECUTABLE="$prefix/bin/mpiexec" \
        -DMPI_C_COMPILER="$prefix/bin/mpicc" -DMPI_Fortran_COMPILER="$prefix/bin/mpifort" \
        -DTUFF_MPI4PY_PYTHON="$prefix/bin/python"
    cmake --build "$folder" --parallel "$cores" --target mpi_tests
    run_tests "$folder" --label-regex mpi "$@"
}
