find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

recordlens_proto_library(recordlens_test_protos proto/example.proto)

# Test code is mostly macros, which take far longer to optimise than to run.
add_compile_options(-O0)

add_library(recordlens_test_support STATIC)
recordlens_sources(recordlens_test_support support)
target_link_libraries(recordlens_test_support PUBLIC recordlens_core recordlens_test_protos)
target_compile_definitions(recordlens_test_support
  PRIVATE RECORDLENS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/data"
  PUBLIC RECORDLENS_RLENS="$<TARGET_FILE:rlens>")

add_library(recordlens_fuzz_targets STATIC)
recordlens_sources(recordlens_fuzz_targets fuzz)
target_link_libraries(recordlens_fuzz_targets PUBLIC recordlens_test_support)

# Without libFuzzer it cannot be linked, but is still compiled and linted.
add_library(recordlens_fuzz_main OBJECT)
recordlens_sources(recordlens_fuzz_main fuzz_main)
target_link_libraries(recordlens_fuzz_main PUBLIC recordlens_fuzz_targets)
if(RECORDLENS_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE recordlens_fuzz_main)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_executable(core_tests)
recordlens_sources(core_tests core core/audit core/edit core/export core/formats core/predictions core/vision
  core/workspace app)
target_link_libraries(core_tests PRIVATE recordlens_fuzz_targets GTest::gmock rapidcheck Eigen3::Eigen)
target_link_options(core_tests PRIVATE  # for core/io/system_faults.h
  LINKER:--wrap=write,--wrap=fsync,--wrap=fdatasync,--wrap=mkdir,--wrap=rename,--wrap=mmap)
add_dependencies(core_tests rlens)
gtest_discover_tests(core_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

foreach(suite Reading Faults Writing Secrets)
  add_test(NAME buckets.${suite}
    COMMAND sh -c "[ -e \"$2/installed\" ] || exit 77; exec python3 -B \"$0\" \"$@\""
      ${CMAKE_CURRENT_SOURCE_DIR}/servers/test_buckets.py $<TARGET_FILE:rlens> ${PROJECT_SOURCE_DIR}/build/servers ${suite})
  set_tests_properties(buckets.${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST 100)
endforeach()
add_test(NAME beam
  COMMAND sh -c "[ -e \"$2/installed\" ] && [ -e \"$3/installed\" ] || exit 77; exec python3 -B \"$0\" \"$@\""
    ${CMAKE_CURRENT_SOURCE_DIR}/servers/test_beam.py $<TARGET_FILE:rlens> ${PROJECT_SOURCE_DIR}/build/servers
    ${PROJECT_SOURCE_DIR}/build/beam)
set_tests_properties(beam PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST 100)

if(RECORDLENS_WINDOW)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  add_executable(window_tests)
  recordlens_sources(window_tests ui)
  set_target_properties(window_tests PROPERTIES AUTOMOC ON)
  target_link_libraries(window_tests PRIVATE recordlens_test_support recordlens_ui Qt6::Test)
  add_dependencies(window_tests rlens)
  foreach(suite
      MainJobTest BrowsingTest EditingTest KeysTest SafetyTest SpecTest TensorTest AuditTest ConvertTest RandomUseTest
      LayoutsTest TaskTest ReviewTest VisionTest SeeingTest QuickEditingTest VersionsTest PlacesTest)
    add_test(NAME window.${suite} COMMAND window_tests ${suite})
  endforeach()

  add_executable(window_bench)
  recordlens_sources(window_bench bench)
  target_link_libraries(window_bench PRIVATE recordlens_ui)
endif()

add_executable(slice_bench)
recordlens_sources(slice_bench bench_slices)
target_link_libraries(slice_bench PRIVATE recordlens_core)
