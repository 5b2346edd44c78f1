file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(tuff_tool_common STATIC ${common_sources})
target_include_directories(tuff_tool_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}
                                                   ${PROJECT_SOURCE_DIR}/include)

# Subcommands that load a large library are programs of their own, in this folder.
set(TUFF_LIBEXEC_DIR ${CMAKE_INSTALL_LIBEXECDIR}/tuff)
file(RELATIVE_PATH libexec_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tuff)

file(GLOB command_sources CONFIGURE_DEPENDS *.c ls/*.c repair/*.c profile/*.c trace/*.c)
add_executable(tuff_command ${command_sources})
set_target_properties(tuff_command PROPERTIES OUTPUT_NAME tuff)
target_compile_definitions(tuff_command PRIVATE TUFF_LIBEXEC_FROM_BIN="${libexec_from_bin}")
list(JOIN tuff_features " " features)
set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS TUFF_FEATURES="${features}")
target_link_libraries(tuff_command PRIVATE tuff_tool_common tuff_core)
install(TARGETS tuff_command)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/convert/CMakeLists.txt)
  add_subdirectory(convert)
endif()
add_subdirectory(archive)
add_subdirectory(replay)
add_subdirectory(inspect)
