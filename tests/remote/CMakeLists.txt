tuff_add_test(remote_addresses SOURCES addresses.c INTERNAL REQUIRES TUFF_HAVE_CURL)

if(NOT (Python3_FOUND AND TUFF_HAVE_CURL AND TARGET tuff_pack))
  tuff_add_test(remote REQUIRES Python3_FOUND TUFF_HAVE_CURL tuff_pack)
  return()
endif()
if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/servers/pins) # ./run test has installed them
  set(nginx_and_seaweedfs ON)
endif()

add_executable(remote_client client.c)
set_target_properties(remote_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(remote_client PRIVATE tuff_test_support tuff ${CMAKE_DL_LIBS})
add_dependencies(remote_client tuff_command tuff_pack)
add_dependencies(thread_tests remote_client)

set(programs TUFF=$<TARGET_FILE:tuff_command> CLIENT=$<TARGET_FILE:remote_client>)
if(TUFF_HAVE_FORTRAN)
  add_executable(remote_fortran client.f90)
  set_target_properties(remote_fortran PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(remote_fortran PRIVATE tuff_fortran)
  list(APPEND programs FORTRAN_CLIENT=$<TARGET_FILE:remote_fortran>)
endif()

function(add_remote_test suite)
  tuff_add_test(remote_${suite} PROGRAM Python3::Interpreter LABELS slow ${ARGN}
                ARGS -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py
                ENVIRONMENT ${programs})
endfunction()

add_remote_test(faults THREAD_CASES Faults.test_a_server_that_takes_few_requests_at_once
                Faults.test_requests_are_under_way_together_with_one_thread_asked_for)
add_remote_test(nginx REQUIRES nginx_and_seaweedfs)
add_remote_test(s3 REQUIRES nginx_and_seaweedfs)
