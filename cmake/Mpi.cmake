# libtuff_mpi is built with MPI's C library. A program gets MPI in tuff_user_language.

# A project without C names only its own language's wrapper, and tuff must use the same MPI.
foreach(wrapper IN ITEMS ${MPI_${tuff_user_language}_COMPILER}
                         ${CMAKE_${tuff_user_language}_COMPILER})
  string(REGEX REPLACE "mpi(cxx|c\\+\\+|CC|fort|f90)([^/]*)$" "mpicc\\2" sibling ${wrapper})
  if(NOT MPI_C_COMPILER AND NOT sibling STREQUAL wrapper AND EXISTS ${sibling})
    set(MPI_C_COMPILER ${sibling} CACHE FILEPATH "MPI compiler for C" FORCE)
  endif()
endforeach()

set(languages C ${tuff_user_language})
list(REMOVE_DUPLICATES languages)
find_package(MPI 3 COMPONENTS ${languages})
tuff_settle(MPI "an MPI-3 library with its headers" MPI_FOUND)
