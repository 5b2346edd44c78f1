# How tuff's own files are compiled, and where they go. None of this reaches a parent project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF) # files have static functions of the same name
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "") # a parent's base/ or io/ would hide ours

include(GNUInstallDirs)
# The build tree is laid out like an installation, so programs find each other the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
if(tuff_is_top_level OR TUFF_TESTS)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
endif()
# Installed files find an MPI or HDF5 outside the system's folders without a library path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(tuff_is_top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wstrict-prototypes;-Wvla>")
endif()
# Simulations are often built with -ffast-math, which would lose NaN and break error bounds.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(NOT tuff_is_top_level OR "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "fast|math")
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-fast-math>)
endif()
if(TUFF_WERROR)
  add_compile_options(-Werror)
endif()
if(TUFF_SANITIZE)
  add_compile_options(-fsanitize=${TUFF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TUFF_SANITIZE})
endif()
