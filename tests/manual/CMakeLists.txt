if(TUFF_SANITIZE) # the manual is the same in every build
  return()
endif()

if(Python3_FOUND)
  add_test(NAME manual_links COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/check_links.py ${PROJECT_SOURCE_DIR})
  add_test(NAME manual_checks COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/test_checks.py)
  set_tests_properties(manual_checks PROPERTIES LABELS slow)
else()
  tuff_add_test(manual_links REQUIRES Python3_FOUND)
endif()

if(NOT (TUFF_MPI AND TUFF_HDF5 AND TUFF_HAVE_FORTRAN))
  tuff_add_test(manual_examples REQUIRES TUFF_MPI TUFF_HDF5 TUFF_HAVE_FORTRAN)
  return()
endif()

add_custom_target(manual) # what the examples need: all that is installed
add_dependencies(manual man_page tuff_test_support ${tuff_libraries} ${tuff_fortran_libraries})
set(environment CMAKE=${CMAKE_COMMAND} LIBDIR=${CMAKE_INSTALL_LIBDIR} TUFF_OPTIONS=
                ${TUFF_MPI_TEST_ENVIRONMENT})
if(TARGET tuff_connector)
  add_dependencies(manual tuff_connector)
  list(APPEND environment CONNECTOR_HDF5=${TUFF_CONNECTOR_HDF5}
                          CONNECTOR_PLUGIN=$<TARGET_FILE_DIR:tuff_connector>)
endif()
add_test(NAME manual_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.sh ${PROJECT_BINARY_DIR})
set_tests_properties(manual_examples PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS slow COST 30
                                                ENVIRONMENT "${environment}")
