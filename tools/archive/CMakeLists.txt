target_sources(tuff_command PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/unpack.c)

if(NOT TUFF_PACK)
  return()
endif()
add_executable(tuff_pack pack.c checked_copy.c fast_crc.c snapshot.c zip_writer.c)
target_link_libraries(tuff_pack PRIVATE tuff_tool_common tuff_core LibArchive::LibArchive
                      PkgConfig::tuff_deflate)
set_target_properties(tuff_pack PROPERTIES OUTPUT_NAME tuff-pack
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TUFF_LIBEXEC_DIR})
install(TARGETS tuff_pack DESTINATION ${TUFF_LIBEXEC_DIR})
