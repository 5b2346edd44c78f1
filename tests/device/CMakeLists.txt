tuff_add_test(device_twins SOURCES twins.c LABELS sweep)
tuff_add_test(device_calls SOURCES calls.c LABELS threads)
tuff_add_test(device_costs INTERNAL SOURCES costs.c LIBRARIES test_gauge
              THREAD_CASES copies_overlap_with_writing copies_overlap_with_reading)
target_link_options(device_costs PRIVATE LINKER:--wrap=pwrite64,--wrap=pread64)
tuff_add_mpi_test(device_ranks RANKS 3 SOURCES ranks.c)

add_library(gpu_stand_in STATIC runtime/runtime.c)
target_include_directories(gpu_stand_in PUBLIC runtime)
target_link_libraries(gpu_stand_in PUBLIC tuff_test_support)
tuff_add_test(device_headers SOURCES headers.c LIBRARIES gpu_stand_in)
tuff_add_test(device_benchmark PROGRAM bench_device ARGS ${CMAKE_CURRENT_BINARY_DIR} 24
              PRINTS "memory space.* 1")
tuff_add_test(device_example SOURCES ${PROJECT_SOURCE_DIR}/examples/gpu.c
              LIBRARIES gpu_stand_in PRINTS "from 1 to 6")
