# tuff.hpp needs no building, but its tests need a compiler. Sets TUFF_HAVE_CXX if there is one.
include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  return()
endif()
enable_language(CXX)
if(TUFF_SANITIZE AND NOT CMAKE_CXX_COMPILER_ID STREQUAL CMAKE_C_COMPILER_ID)
  return() # gcc and clang do not share sanitizers
endif()
set(TUFF_HAVE_CXX ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# Users compile the headers with their own warnings, so these are strict.
set(cxx_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
              -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")
