# A worker is the harness with one engine. A peer's worker uses the MPI that the peer came with.
set(TUFF_BENCH_PEERS "" CACHE PATH "Prefix with ADIOS2, parallel HDF5 and their MPI")
set(TUFF_BENCH_BLOSC_PEERS "" CACHE PATH "Prefix with an ADIOS2 that has Blosc, and its MPI")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(bench_scale scale.c)
target_link_libraries(bench_scale PRIVATE test_gauge tuff_core)

add_library(bench_common STATIC model.c system.c values.c)
target_include_directories(bench_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_common PUBLIC m)

add_executable(bench_campaign campaign.c)
target_link_libraries(bench_campaign PRIVATE bench_common tuff)

add_executable(bench_device device.c)
target_link_libraries(bench_device PRIVATE bench_common gpu_stand_in tuff)

if(NOT TUFF_MPI)
  return()
endif()

add_executable(bench_async async.c)
target_link_libraries(bench_async PRIVATE bench_common tuff_mpi)

# workers.txt tells bench.py, a line a worker: its name, mpiexec, and its listing command.
set(workers "")
macro(add_worker name source mpiexec lister)
  add_executable(bench_${name} worker.c ${source})
  target_link_libraries(bench_${name} PRIVATE bench_common ${ARGN})
  string(APPEND workers "${name}\t${mpiexec}\t${lister}\n")
endmacro()

macro(add_peer name source prefix lister)
  set(libraries ${ARGN} mpi)
  list(TRANSFORM libraries REPLACE "^.+$" "${prefix}/lib/lib\\0${CMAKE_SHARED_LIBRARY_SUFFIX}")
  add_worker(${name} ${source} ${prefix}/bin/mpiexec ${prefix}/bin/${lister} ${libraries})
  target_include_directories(bench_${name} SYSTEM PRIVATE ${prefix}/include)
endmacro()

add_worker(tuff engines/tuff.c ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:tuff_command> tuff_mpi)
add_worker(posix engines/posix.c ${MPIEXEC_EXECUTABLE} "" MPI::MPI_C)
if(EXISTS "${TUFF_BENCH_PEERS}")
  add_peer(adios2 peers/adios2.c ${TUFF_BENCH_PEERS} bpls adios2_c_mpi adios2_c)
  add_peer(hdf5 peers/hdf5.c ${TUFF_BENCH_PEERS} h5ls hdf5)
endif()
if(EXISTS "${TUFF_BENCH_BLOSC_PEERS}")
  add_peer(adios2_blosc peers/adios2.c ${TUFF_BENCH_BLOSC_PEERS} bpls adios2_c_mpi adios2_c)
endif()
file(GENERATE OUTPUT workers.txt CONTENT "${workers}")
