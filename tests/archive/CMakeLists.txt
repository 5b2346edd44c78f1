set(command TUFF=$<TARGET_FILE:tuff_command>)
tuff_add_test(archive_readers SOURCES readers.c sample.c REQUIRES TUFF_PACK ENVIRONMENT ${command})
tuff_add_mpi_test(archive_ranks RANKS 3 SOURCES ranks.c sample.c REQUIRES TUFF_PACK
                  ENVIRONMENT ${command})
foreach(program archive_readers archive_ranks)
  if(TARGET ${program})
    add_dependencies(${program} tuff_command tuff_pack)
  endif()
endforeach()
tuff_add_test(archive_fortran SOURCES read.f90 LIBRARIES tuff_fortran
              REQUIRES TUFF_PACK TUFF_HAVE_FORTRAN ENVIRONMENT ${command})

function(add_archive_test suite)
  tuff_add_test(archive_${suite} PROGRAM Python3::Interpreter REQUIRES Python3_FOUND TUFF_PACK
                ARGS -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py ${ARGN}
                ENVIRONMENT ${command} JOB=$<TARGET_FILE:campaign_job>)
endfunction()

add_archive_test(pack LABELS slow SANITIZED_CASES -k zip64 -k live -k full_disk -k fails -k crc
                 -k marker -k outside)
add_archive_test(commands LABELS slow SANITIZED_CASES -k those_that_read -k deflated -k says_why)
add_archive_test(sizes LABELS large)
