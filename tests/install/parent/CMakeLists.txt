# A project in Fortran alone that adds tuff, and fails to configure if that changes anything.
cmake_minimum_required(VERSION 3.18)
project(parent LANGUAGES Fortran)
add_custom_target(demo) # names that tuff uses on its own
add_custom_target(man_page)

function(list_settings result)
  get_directory_property(settings COMPILE_OPTIONS)
  foreach(name CMAKE_BUILD_TYPE BUILD_SHARED_LIBS CMAKE_C_STANDARD CMAKE_Fortran_FLAGS
               CMAKE_POSITION_INDEPENDENT_CODE CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_INSTALL_RPATH
               CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    list(APPEND settings "${name}=${${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libraries)
set(TUFF_ZFP OFF)
list_settings(before)
add_subdirectory(../../.. tuff)
list_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "tuff changed\n${before}\nto\n${after}")
endif()

get_directory_property(targets DIRECTORY ../../.. BUILDSYSTEM_TARGETS)
get_directory_property(folders DIRECTORY ../../.. SUBDIRECTORIES)
get_directory_property(features DIRECTORY ../../.. DEFINITION tuff_features)
get_target_property(type tuff::tuff TYPE)
get_target_property(folder tuff::tuff LIBRARY_OUTPUT_DIRECTORY)
list(TRANSFORM folders REPLACE ".*/" "")
if(zfp IN_LIST features OR NOT folder STREQUAL CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  message(FATAL_ERROR "tuff has ${features}, and goes to ${folder}")
endif()
message(NOTICE "${type} with ${targets} and ${folders}.")

add_executable(field ../../../examples/fortran/field.f90)
target_link_libraries(field PRIVATE tuff::tuff_fortran_mpi)
