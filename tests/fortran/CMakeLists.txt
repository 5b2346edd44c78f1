add_test(NAME fortran_sources COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_sources.sh)

if(TUFF_HAVE_FORTRAN)
  add_library(fortran_checks STATIC checks.f90)
  target_link_libraries(fortran_checks PUBLIC tuff_fortran)
endif()
foreach(name device errors features sections)
  tuff_add_test(fortran_${name} SOURCES ${name}.f90 LIBRARIES fortran_checks
                REQUIRES TUFF_HAVE_FORTRAN)
endforeach()

# C writes, Fortran reads and writes on three ranks, and C reads.
set(with_mpi TUFF_HAVE_FORTRAN TUFF_MPI MPI_Fortran_HAVE_F90_MODULE)
tuff_add_test(fortran_c_writes SOURCES exchange.c ARGS write LABELS mpi)
tuff_add_mpi_test(fortran_exchange RANKS 3 SOURCES exchange.f90 REQUIRES ${with_mpi}
                  LIBRARIES fortran_checks tuff_fortran_mpi MPI::MPI_Fortran)
tuff_add_test(fortran_c_reads PROGRAM fortran_c_writes ARGS read REQUIRES ${with_mpi} LABELS mpi)
set_tests_properties(fortran_c_writes PROPERTIES FIXTURES_SETUP from_c)
set_tests_properties(fortran_exchange PROPERTIES FIXTURES_REQUIRED from_c
                                                 FIXTURES_SETUP from_fortran)
set_tests_properties(fortran_c_reads PROPERTIES FIXTURES_REQUIRED from_fortran)

set(field ${PROJECT_BINARY_DIR}/examples/fortran/field.tuff)
set(with_f08 TUFF_HAVE_FORTRAN TUFF_MPI MPI_Fortran_HAVE_F08_MODULE)
tuff_add_test(fortran_field_in_c PROGRAM fortran_c_writes ARGS field ${field} REQUIRES ${with_f08})
add_executable(fortran_pytest IMPORTED)
set_target_properties(fortran_pytest PROPERTIES
                      IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/tests/python/pytest.sh)
tuff_add_test(fortran_field_in_python PROGRAM fortran_pytest REQUIRES ${with_f08}
              ARGS ${CMAKE_CURRENT_SOURCE_DIR}/test_field.py
              ENVIRONMENT FIELD=${field} TUFF_LIBRARY=$<TARGET_FILE:tuff> SANITIZE=${TUFF_SANITIZE})
set_tests_properties(fortran_field_in_c fortran_field_in_python
                     PROPERTIES FIXTURES_REQUIRED fortran_field)

if(NOT TUFF_HAVE_FORTRAN)
  tuff_add_test(fortran_unchecked REQUIRES TUFF_HAVE_FORTRAN)
  tuff_add_test(fortran_install REQUIRES TUFF_HAVE_FORTRAN)
  return()
endif()

add_test(NAME fortran_unchecked
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_unchecked.sh $<TARGET_FILE:fortran_errors>)

set(environment CMAKE=${CMAKE_COMMAND} FC=${CMAKE_Fortran_COMPILER} LIBDIR=${CMAKE_INSTALL_LIBDIR}
                MPIFC=$<$<BOOL:${MPI_Fortran_HAVE_F08_MODULE}>:${MPI_Fortran_COMPILER}>
                TUFF_OPTIONS= ${TUFF_MPI_TEST_ENVIRONMENT})
if(TUFF_SANITIZE)
  list(APPEND environment FFLAGS=-fsanitize=${TUFF_SANITIZE})
endif()
add_test(NAME fortran_install
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_install.sh ${PROJECT_BINARY_DIR})
set_tests_properties(fortran_install PROPERTIES TIMEOUT 300 LABELS slow ENVIRONMENT "${environment}")
