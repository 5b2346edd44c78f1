include(CheckSymbolExists)
find_package(Threads REQUIRED)
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(tuff_blosc IMPORTED_TARGET blosc)
  pkg_check_modules(tuff_xxhash IMPORTED_TARGET libxxhash>=0.8)
endif()
if(NOT tuff_blosc_FOUND OR NOT tuff_xxhash_FOUND)
  message(FATAL_ERROR "tuff needs pkg-config, and C-Blosc 1 and xxHash 0.8 with their headers:
  Debian, Ubuntu: apt install pkg-config libblosc-dev libxxhash-dev
  Fedora, RHEL:   dnf install pkgconf-pkg-config blosc-devel xxhash-devel
  conda-forge:    conda install pkg-config blosc xxhash
For libraries in another place, add their lib/pkgconfig to PKG_CONFIG_PATH.")
endif()

set(CMAKE_REQUIRED_LIBRARIES PkgConfig::tuff_xxhash)
check_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h TUFF_HAVE_XXH_DISPATCH)
unset(CMAKE_REQUIRED_LIBRARIES)

# Settles the feature NAME, and adds it to optional_codecs if its library is found.
# <NAME>_ROOT, in CMake or in the environment, names a prefix to look in.
macro(tuff_find_codec NAME header library)
  if(TUFF_${NAME})
    set(hints HINTS ${${NAME}_ROOT} ENV ${NAME}_ROOT)
    find_path(${NAME}_INCLUDE_DIR ${header} ${hints} PATH_SUFFIXES include)
    find_library(${NAME}_LIBRARY ${library} ${hints} PATH_SUFFIXES lib lib64)
    tuff_settle(${NAME} "${header} and lib${library}" ${NAME}_INCLUDE_DIR AND ${NAME}_LIBRARY)
  endif()
  if(TUFF_${NAME})
    list(APPEND optional_codecs ${NAME})
  endif()
endmacro()

set(optional_codecs "")
tuff_find_codec(ZFP zfp.h zfp)
tuff_find_codec(BZIP2 bzlib.h bz2)
tuff_find_codec(BLOSC2 blosc2.h blosc2)
tuff_find_codec(ZIP zip.h zip)

if(TUFF_PACK)
  find_package(LibArchive QUIET)
  pkg_check_modules(tuff_deflate QUIET IMPORTED_TARGET libdeflate)
  tuff_settle(PACK "libarchive, libdeflate and libzip with their headers"
              LibArchive_FOUND AND tuff_deflate_FOUND AND TUFF_ZIP)
endif()

# The C-Blosc2 that ./run fetched is installed with tuff, which must outlive its source folder.
get_filename_component(fetched_blosc2 ${PROJECT_SOURCE_DIR}/.deps/blosc2/lib/libblosc2.so REALPATH)
get_filename_component(found_blosc2 "${BLOSC2_LIBRARY}" REALPATH)
if(TUFF_HAVE_BLOSC2 AND found_blosc2 STREQUAL fetched_blosc2)
  install(DIRECTORY .deps/blosc2/lib/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/tuff)
  foreach(from IN ITEMS ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR}
                        ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tuff)
    file(RELATIVE_PATH path ${from} ${CMAKE_INSTALL_FULL_LIBDIR}/tuff)
    list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${path}")
  endforeach()
endif()

if(TUFF_CURL) # which is loaded at the first URL, and never linked
  find_path(CURL_INCLUDE_DIR curl/curl.h HINTS ${CURL_ROOT} ENV CURL_ROOT PATH_SUFFIXES include)
  tuff_settle(CURL curl/curl.h CURL_INCLUDE_DIR)
endif()

if(TUFF_MPI)
  include(cmake/Mpi.cmake)
endif()

if(TUFF_HDF5)
  find_package(HDF5 COMPONENTS C)
  tuff_settle(HDF5 "HDF5 with its headers" HDF5_FOUND)
endif()
