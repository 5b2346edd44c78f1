cmake_minimum_required(VERSION 3.18)

# The first language of a parent project, noted before project() adds C.
set(tuff_user_language C)
foreach(language Fortran CXX C)
  if(CMAKE_${language}_COMPILER_LOADED)
    set(tuff_user_language ${language})
  endif()
endforeach()

# The version is written once, in tuff.h. pyproject.toml reads it there too.
file(STRINGS include/tuff.h tuff_version REGEX "^#define TUFF_VERSION_")
string(REGEX MATCHALL "[0-9]+" tuff_version "${tuff_version}")
list(JOIN tuff_version . tuff_version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/tuff.h)

project(tuff VERSION ${tuff_version} LANGUAGES C)
string(COMPARE EQUAL ${CMAKE_SOURCE_DIR} ${PROJECT_SOURCE_DIR} tuff_is_top_level)

include(cmake/Options.cmake)
include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Libraries.cmake)
if(TUFF_FORTRAN)
  include(cmake/Fortran.cmake)
endif()
if(TUFF_HAVE_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
if(TUFF_TOOLS)
  add_subdirectory(tools)
endif()
if(TUFF_TESTS AND NOT TUFF_SANITIZE AND NOT TUFF_CONNECTOR_HDF5
   AND EXISTS ${PROJECT_SOURCE_DIR}/.deps/connector/pins)
  set(TUFF_CONNECTOR_HDF5 ${PROJECT_SOURCE_DIR}/.deps/connector) # ./run test has installed it
endif()
if(TUFF_CONNECTOR_HDF5)
  add_subdirectory(bindings/hdf5)
endif()
include(cmake/Install.cmake)
if(SKBUILD AND tuff_is_top_level)
  add_subdirectory(bindings/python)
endif()

if(TUFF_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(tuff_is_top_level AND NOT TARGET demo)
  add_custom_target(demo VERBATIM
                    COMMAND sh -c "echo 'The demo needs TUFF_TESTS, TUFF_MPI and TUFF_HDF5'; exit 1")
endif()
