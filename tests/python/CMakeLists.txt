set(python_environment TUFF_LIBRARY=$<TARGET_FILE:tuff> TUFF=$<TARGET_FILE:tuff_command>
                       TUFF_OPTIONS= SANITIZE=${TUFF_SANITIZE} WITH_HDF5=$<BOOL:${TUFF_HDF5}>
                       WITH_ZFP=$<BOOL:${TUFF_HAVE_ZFP}>)
if(TUFF_MPI)
  add_executable(python_integers integers.c)
  set_target_properties(python_integers PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(python_integers PRIVATE tuff_mpi)
  list(APPEND python_environment ${TUFF_MPI_TEST_ENVIRONMENT}
       "MPIEXEC=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}"
       INTEGERS=$<TARGET_FILE:python_integers>)
endif()

add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh -m "not install")
add_test(NAME python_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh -m install)
set_tests_properties(python python_install PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                                                      LABELS slow COST 20
                                                      ENVIRONMENT "${python_environment}")

# For a build with another MPI than the environment's mpi4py has.
if(TUFF_MPI4PY_PYTHON)
  add_dependencies(mpi_tests python_integers)
  add_test(NAME python_mpi WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${TUFF_MPI4PY_PYTHON} -B -m pytest -q tests/python/test_mpi.py)
  list(APPEND python_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings/python OMPI_MCA_osc=^sm)
  set_tests_properties(python_mpi PROPERTIES LABELS mpi ENVIRONMENT "${python_environment}")
endif()
