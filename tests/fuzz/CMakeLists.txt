include(Fuzz.cmake)

tuff_add_fuzzer(codec RUNS 40000 SOURCES codec.c)
tuff_add_fuzzer(dataset RUNS 4000 SOURCES dataset.c dataset_seeds.c)
tuff_add_fuzzer(repair RUNS 2000 SOURCES repair.c dataset_seeds.c)
tuff_add_fuzzer(notes RUNS 20000 SOURCES notes.c)
if(TUFF_HAVE_ZIP)
  tuff_add_fuzzer(archive RUNS 2000 SOURCES archive.c)
endif()
foreach(format IN ITEMS bp4 bp5)
  tuff_add_fuzzer(${format} RUNS 5000 SOURCES bp.c
                  DEFINITIONS SEEDS="${PROJECT_SOURCE_DIR}/tests/bp/data/*_${format}.bp")
endforeach()

tuff_add_test(fuzz_claims SOURCES claims.c INTERNAL TIMEOUT 60
              ENVIRONMENT ASAN_OPTIONS=max_allocation_size_mb=256:hard_rss_limit_mb=512)
if(TUFF_SANITIZE)
  target_compile_definitions(fuzz_claims PRIVATE SANITIZED)
endif()
