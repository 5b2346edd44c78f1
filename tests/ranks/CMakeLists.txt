tuff_add_test(ranks_counts SOURCES counts.c LABELS slow)
tuff_add_test(ranks_abandon SOURCES abandon.c LABELS sweep threads)
tuff_add_test(ranks_mistakes SOURCES mistakes.c LABELS threads)
target_compile_definitions(ranks_mistakes PRIVATE BP_SAMPLES="${PROJECT_SOURCE_DIR}/tests/bp/data")

add_library(ranks_cases OBJECT agreement.c opened_files.c readers.c subfiles.c)
target_link_libraries(ranks_cases PUBLIC tuff_test_support)
target_link_options(ranks_cases INTERFACE LINKER:--wrap=open64)

tuff_add_test(ranks_threads INTERNAL SOURCES on_threads.c LIBRARIES ranks_cases
              THREAD_CASES conflicts_name_both_sides differences_that_are_no_conflict
                           failures_reach_all_ranks subfiles_stay_on_their_nodes
                           ranks_without_data_create_nothing all_ranks_see_the_same_steps)
tuff_add_mpi_test(ranks_mpi RANKS 4 INTERNAL SOURCES on_mpi.c LIBRARIES ranks_cases ARGS 1)

# Only MPICH can pretend that one machine is several nodes.
tuff_add_mpi_test(ranks_mpi_alternating_nodes RANKS 5 PROGRAM ranks_mpi ARGS 2 REQUIRES TUFF_MPICH
                  ENVIRONMENT MPIR_CVAR_NUM_CLIQUES=2)
tuff_add_mpi_test(ranks_mpi_contiguous_nodes RANKS 6 PROGRAM ranks_mpi ARGS 3 REQUIRES TUFF_MPICH
                  ENVIRONMENT MPIR_CVAR_NUM_CLIQUES=3 MPIR_CVAR_CLIQUES_BY_BLOCK=1)
