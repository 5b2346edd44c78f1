list(JOIN tuff_features " " features)
set(environment CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER} LIBDIR=${CMAKE_INSTALL_LIBDIR}
                WITH_HDF5=$<BOOL:${TUFF_HDF5}> WITH_MPI=$<BOOL:${TUFF_MPI}> MPICC=${MPI_C_COMPILER}
                "FEATURES=${features}" TUFF_OPTIONS= ${TUFF_MPI_TEST_ENVIRONMENT})
if(TUFF_SANITIZE)
  list(APPEND environment CFLAGS=-fsanitize=${TUFF_SANITIZE} MPICH_CC=${CMAKE_C_COMPILER}
                          OMPI_CC=${CMAKE_C_COMPILER})
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_install.sh ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES TIMEOUT 300 LABELS slow ENVIRONMENT "${environment}")

if(NOT TUFF_SANITIZE) # they build tuff in their own way
  list(APPEND environment CXX=${CMAKE_CXX_COMPILER} FC=${CMAKE_Fortran_COMPILER}
                          MPIFC=${MPI_Fortran_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE}
                          TUFF=$<TARGET_FILE:tuff_command> "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  if(TUFF_HAVE_BLOSC2)
    list(APPEND environment BLOSC2_ROOT=${BLOSC2_INCLUDE_DIR}/..)
  endif()
  add_executable(install_bash IMPORTED)
  set_target_properties(install_bash PROPERTIES IMPORTED_LOCATION /bin/bash)
  foreach(name configure fetch_content)
    tuff_add_test(install_${name} PROGRAM install_bash LABELS slow ENVIRONMENT ${environment}
                  ARGS ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh TIMEOUT 600
                  REQUIRES TUFF_HAVE_CXX TUFF_HAVE_FORTRAN TUFF_MPI MPI_Fortran_HAVE_F08_MODULE)
  endforeach()
endif()

if(TUFF_MPI) # never built here: it gives clang-tidy the file's flags
  add_library(install_consumer OBJECT EXCLUDE_FROM_ALL consumer/parallel.c)
  target_link_libraries(install_consumer PRIVATE tuff_mpi)
endif()
