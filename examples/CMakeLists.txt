get_directory_property(mpi_environment DIRECTORY ../tests DEFINITION TUFF_MPI_TEST_ENVIRONMENT)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(example_minimal minimal.c)
target_link_libraries(example_minimal PRIVATE tuff)
tuff_add_test(example_minimal PROGRAM example_minimal PRINTS "^x.1:3. = 1.5 2.5$")

# The tutorial's page links and runs these. Here they meet the project's warnings and linters.
add_library(example_tutorial_serial OBJECT tutorial/serial.c)
target_link_libraries(example_tutorial_serial PRIVATE tuff)

if(TUFF_MPI)
  add_library(example_tutorial_parallel OBJECT tutorial/parallel.c)
  target_link_libraries(example_tutorial_parallel PRIVATE tuff_mpi)
  add_executable(example_restart restart.c)
  target_link_libraries(example_restart PRIVATE tuff_mpi)
  add_test(NAME example_restart
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_restart.sh $<TARGET_FILE:tuff_command>
                   $<TARGET_FILE:example_restart> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
  set_tests_properties(example_restart PROPERTIES ENVIRONMENT "TUFF_OPTIONS=;${mpi_environment}"
                                                  TIMEOUT 300 LABELS slow)
else()
  tuff_add_test(example_restart REQUIRES TUFF_MPI)
endif()

add_subdirectory(fortran)

# cxx/ is a project of its own, which tests/install builds and runs. This gives clang-tidy its flags.
if(TUFF_HAVE_CXX AND TUFF_MPI)
  add_library(example_cxx OBJECT EXCLUDE_FROM_ALL cxx/heat.cpp)
  target_link_libraries(example_cxx PRIVATE tuff_mpi)
endif()

if(NOT (TUFF_MPI AND TUFF_HDF5))
  tuff_add_test(demo REQUIRES TUFF_MPI TUFF_HDF5)
  return()
endif()

add_executable(example_particles particles.c)
target_link_libraries(example_particles PRIVATE tuff_mpi)
set(programs $<TARGET_FILE:tuff_command> $<TARGET_FILE:example_particles>
             ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
add_custom_target(demo USES_TERMINAL VERBATIM COMMENT "Running the demo"
                  COMMAND ${CMAKE_COMMAND} -E env ${mpi_environment}
                          ${CMAKE_CURRENT_SOURCE_DIR}/demo.sh ${PROJECT_BINARY_DIR}/demo-output
                          ${programs})

add_test(NAME demo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_demo.sh demo-test ${programs})
set_tests_properties(demo PROPERTIES ENVIRONMENT "TUFF_OPTIONS=;${mpi_environment}" TIMEOUT 300
                                     FIXTURES_SETUP demo_source)

# The restart's comparison can fail: it does on a lossy checkpoint.
tuff_add_mpi_test(demo_lossy_checkpoint RANKS 2 PROGRAM example_particles REQUIRES TUFF_HAVE_ZFP
                  ARGS checkpoint demo-test/warpx.tuff demo-test/lossy.tuff operator=zfp,rate=16
                  ENVIRONMENT ${mpi_environment})
tuff_add_mpi_test(demo_lossy_restart RANKS 1 PROGRAM example_particles REQUIRES TUFF_HAVE_ZFP
                  ARGS restart demo-test/warpx.tuff demo-test/lossy.tuff
                  PRINTS ": [0-9]{1,4} of 16992 values" STATUS 1 ENVIRONMENT ${mpi_environment})
set_tests_properties(demo_lossy_checkpoint PROPERTIES FIXTURES_REQUIRED demo_source
                                                      FIXTURES_SETUP demo_lossy)
set_tests_properties(demo_lossy_restart PROPERTIES FIXTURES_REQUIRED demo_lossy)
