add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>) # templates take long to optimise

tuff_add_test(cxx_serial SOURCES serial.cpp REQUIRES TUFF_HAVE_CXX)
if(TUFF_SANITIZE) # there, ranks_abandon stands for the rest
  return()
endif()

tuff_add_mpi_test(cxx_ranks RANKS 3 SOURCES ranks.cpp REQUIRES TUFF_HAVE_CXX)
tuff_add_mpi_test(cxx_ranks_multiple RANKS 3 PROGRAM cxx_ranks REQUIRES TUFF_HAVE_CXX
                  ARGS multiple)

# Another compiler and a later standard, with the same warnings.
find_program(CLANG_CXX clang++)
add_executable(cxx_clang IMPORTED)
set_target_properties(cxx_clang PROPERTIES IMPORTED_LOCATION "${CLANG_CXX}")
tuff_add_test(cxx_20_clang PROGRAM cxx_clang REQUIRES TUFF_HAVE_CXX CLANG_CXX LABELS slow
              ARGS -std=c++20 -fsyntax-only -Werror ${cxx_flags} -I${support}
                   -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/serial.cpp)
