# Sets TUFF_HAVE_FORTRAN if there is a compiler that can build bindings/fortran.
include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  tuff_settle(FORTRAN "a Fortran compiler" FALSE)
  return()
endif()
enable_language(Fortran)

include(CheckFortranSourceCompiles)
check_fortran_source_compiles("
  interface
    subroutine s(text, data) bind(c)
      character(*), optional :: text
      type(*), dimension(..) :: data
    end subroutine
  end interface
  end" TUFF_FORTRAN_HAS_DESCRIPTORS SRC_EXT f90)
find_file(ISO_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h NO_DEFAULT_PATH
          HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES}
                ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}
          PATH_SUFFIXES include ../include ../include/flang)

if(TUFF_SANITIZE AND NOT (CMAKE_C_COMPILER_ID STREQUAL GNU
                          AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU))
  tuff_settle(FORTRAN "gcc and gfortran, since only they share sanitizers" FALSE)
else()
  tuff_settle(FORTRAN "a compiler with Fortran 2018's C descriptors, such as gfortran 12"
              TUFF_FORTRAN_HAS_DESCRIPTORS AND ISO_FORTRAN_BINDING_HEADER)
endif()
if(TUFF_FORTRAN AND tuff_is_top_level)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-Wpedantic;-std=f2018>")
endif()
# For programs: the library itself needs none of MPI's Fortran.
if(TUFF_FORTRAN AND TUFF_MPI AND (TUFF_TESTS OR NOT tuff_is_top_level))
  find_package(MPI COMPONENTS C Fortran QUIET)
endif()
