# Libraries, headers and package files. Every path in them is relative, so a prefix can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tuff)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
foreach(kind LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH PKGCONFIG_TO_${kind}
       ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${kind}})
  string(REGEX REPLACE "/$" "" PKGCONFIG_TO_${kind} ${PKGCONFIG_TO_${kind}})
endforeach()

set(PKGCONFIG_NEEDS "")
if(NOT BUILD_SHARED_LIBS)
  include(cmake/StaticNeeds.cmake)
endif()

foreach(library IN LISTS tuff_libraries tuff_fortran_libraries)
  string(REPLACE _ - package ${library})
  # Programs find libtuff by their own run path, which does not reach their libraries' needs.
  set_property(TARGET ${library} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  install(TARGETS ${library} EXPORT ${package}-targets)
  install(EXPORT ${package}-targets NAMESPACE tuff:: DESTINATION ${package_dir})
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${pkgconfig_dir})
endforeach()

set(without_mpi "")
if(NOT TUFF_MPI)
  set(without_mpi PATTERN tuff_mpi.* EXCLUDE)
endif()
install(DIRECTORY include/ TYPE INCLUDE ${without_mpi})

write_basic_package_version_file(tuff-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/tuff-config.cmake ${PROJECT_BINARY_DIR}/tuff-config-version.cmake
        DESTINATION ${package_dir})
if(NOT tuff_is_top_level)
  return()
endif()

install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN *.in EXCLUDE)

if(TUFF_TOOLS AND NOT CMAKE_CROSSCOMPILING AND NOT SKBUILD)
  set(page ${PROJECT_BINARY_DIR}/tuff.1)
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -DTUFF=$<TARGET_FILE:tuff_command> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=docs/reference/tuff.1.in -DPAGE=${page} -P cmake/ManPage.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS docs/reference/tuff.1.in cmake/ManPage.cmake tuff_command tuff_convert
            $<TARGET_NAME_IF_EXISTS:tuff_replay> $<TARGET_NAME_IF_EXISTS:tuff_pack>
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
