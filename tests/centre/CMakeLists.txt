# What a computing centre does differently from a laptop.
foreach(suite floats signals)
  tuff_add_test(centre_${suite} INTERNAL SOURCES ${suite}.c)
endforeach()
target_compile_definitions(centre_floats PRIVATE BP_SAMPLES="${PROJECT_SOURCE_DIR}/tests/bp/data")
# A sanitizer reserves terabytes of address space, and has an allocator of its own.
string(COMPARE EQUAL "${TUFF_SANITIZE}" "" NO_SANITIZER)
tuff_add_test(centre_memory_limit SOURCES memory_limit.c REQUIRES NO_SANITIZER)

tuff_add_mpi_test(centre_node_memory RANKS 3 INTERNAL SOURCES node_memory.c
                  ENVIRONMENT OMPI_MCA_osc=^sm)
if(TUFF_MPI)
  target_link_options(centre_node_memory PRIVATE LINKER:--wrap=shmget,--wrap=shmat)
  foreach(language C FORTRAN UNUSED)
    string(TOLOWER centre_other_mpi_${language} name)
    set(outcome STATUS 1 PRINTS "build both with the same MPI")
    if(language STREQUAL UNUSED)
      set(outcome PRINTS "started")
    endif()
    tuff_add_test(${name} SOURCES other_mpi.c LIBRARIES tuff_mpi ${outcome} LABELS mpi)
    target_compile_definitions(${name} PRIVATE OTHER_MPI_${language})
  endforeach()
endif()

tuff_add_test(centre_options INTERNAL SOURCES options.c)
tuff_add_test(centre_patterns SOURCES patterns.c)
tuff_add_test(centre_locks INTERNAL SOURCES locks.c)
target_link_options(centre_locks PRIVATE LINKER:--wrap=flock,--wrap=fcntl64,--wrap=pread64)
tuff_add_test(centre_cached_names INTERNAL SOURCES cached_names.c)
tuff_add_test(centre_server_calls INTERNAL SOURCES server_calls.c LABELS slow
              SANITIZED_CASES a_refused_hint_is_not_given_again
                              write_back_starts_only_if_a_sync_follows)
