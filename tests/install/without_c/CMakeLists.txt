# A project outside tuff, in LANGUAGE alone: CXX or Fortran.
cmake_minimum_required(VERSION 3.18)
project(without_c LANGUAGES ${LANGUAGE})

find_package(tuff 1.0 REQUIRED COMPONENTS mpi)
if(LANGUAGE STREQUAL CXX)
  configure_file(../consumer/parallel.c parallel.cpp COPYONLY)
  add_executable(parallel ${PROJECT_BINARY_DIR}/parallel.cpp)
  target_link_libraries(parallel PRIVATE tuff::tuff_mpi)
else()
  add_executable(parallel ../../../examples/fortran/field.f90)
  target_link_libraries(parallel PRIVATE tuff::tuff_fortran_mpi)
endif()
