# A library for users, shared or static as BUILD_SHARED_LIBS says, which they know as tuff::NAME.
function(tuff_add_library name)
  add_library(${name} ${ARGN})
  add_library(tuff::${name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
  if(BUILD_SHARED_LIBS)
    return()
  endif()
  # In an archive, hidden names such as file_open would clash with the program's. So its objects
  # become one, in which those names are local. That also keeps the constructors.
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(TARGET ${name} POST_BUILD VERBATIM
    COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:${name}> -o ${whole}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
    COMMAND ${CMAKE_COMMAND} -E rm $<TARGET_FILE:${name}>
    COMMAND ${CMAKE_AR} rcs $<TARGET_FILE:${name}> ${whole})
endfunction()

if(NOT BUILD_SHARED_LIBS)
  add_compile_options(-fno-lto) # objcopy needs machine code
endif()

# tuff_core is the library with its internals, for tests and for commands that are about bytes.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     base/*.c io/*.c operators/*.c format/*.c journal/*.c engine/*.c)
list(FILTER core_sources EXCLUDE REGEX "/engine/ranks/mpi\\.c$")
if(NOT TUFF_HAVE_ZFP)
  list(FILTER core_sources EXCLUDE REGEX "/operators/zfp\\.c$")
endif()
if(NOT TUFF_HAVE_ZIP)
  list(FILTER core_sources EXCLUDE REGEX "/io/archive/(archive|dataset_folder|zip_.*)\\.c$")
endif()
list(FILTER core_sources EXCLUDE REGEX "/engine/ranks/mpi_family\\.c$")
if(NOT TUFF_HAVE_CURL)
  list(FILTER core_sources EXCLUDE REGEX "/io/remote/[^/]*$")
endif()

add_library(tuff_core OBJECT ${core_sources})
target_include_directories(tuff_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(tuff_core PRIVATE TUFF_VERSION="${PROJECT_VERSION}"
                           $<$<BOOL:${TUFF_HAVE_XXH_DISPATCH}>:TUFF_HAVE_XXH_DISPATCH>)
if(TUFF_SANITIZE)
  target_compile_definitions(tuff_core PRIVATE TUFF_SANITIZED)
endif()
target_compile_options(tuff_core PRIVATE -fopenmp-simd) # only the pragma: no run-time library
target_compile_options(tuff_core PRIVATE -ffp-contract=off) # the same bytes with and without FMA
target_link_libraries(tuff_core PUBLIC PkgConfig::tuff_blosc PkgConfig::tuff_xxhash
                                       Threads::Threads m)
foreach(codec IN LISTS optional_codecs)
  target_compile_definitions(tuff_core PUBLIC TUFF_HAVE_${codec})
  target_include_directories(tuff_core SYSTEM PUBLIC ${${codec}_INCLUDE_DIR})
  target_link_libraries(tuff_core PUBLIC ${${codec}_LIBRARY})
endforeach()
if(TUFF_HAVE_CURL)
  # Only this file asks, so that the others compile alike either way.
  set_property(SOURCE io/location/by_url.c APPEND PROPERTY COMPILE_DEFINITIONS TUFF_HAVE_CURL)
  target_include_directories(tuff_core SYSTEM PUBLIC ${CURL_INCLUDE_DIR})
  target_link_libraries(tuff_core PUBLIC ${CMAKE_DL_LIBS})
endif()

tuff_add_library(tuff)
target_link_libraries(tuff PRIVATE $<BUILD_INTERFACE:tuff_core>)
target_include_directories(tuff PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(tuff_libraries tuff)

if(TUFF_MPI)
  tuff_add_library(tuff_mpi engine/ranks/mpi.c engine/ranks/mpi_family.c)
  # Once it is installed, tuff-config.cmake adds MPI, since only it knows the user's language.
  target_link_libraries(tuff_mpi PUBLIC tuff PRIVATE $<BUILD_INTERFACE:MPI::MPI_C> m
                        INTERFACE $<BUILD_INTERFACE:MPI::MPI_${tuff_user_language}>)
  list(APPEND tuff_libraries tuff_mpi)
endif()
