find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(Toml REQUIRED IMPORTED_TARGET tomlplusplus)
find_library(Judy Judy REQUIRED)

add_subdirectory(metrics)
add_subdirectory(statistics)

# The commit is recorded in each result, so a new one must configure again.
execute_process(COMMAND git describe --always --dirty --abbrev=12
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE commit
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
set_source_files_properties(version.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "GCLAB_COMMIT=\"${commit}\"")

gclab_sources(sources running results sweep report recipes)
add_library(gclab_harness STATIC command.cc files.cc plugins.cc version.cc ${sources})
set_target_properties(gclab_harness PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_compile_options(gclab_harness PRIVATE -O1)
target_link_libraries(gclab_harness
  PUBLIC gclab_every_workload gclab_validator gclab_metrics gclab_statistics
    nlohmann_json::nlohmann_json absl::time
  PRIVATE PkgConfig::Toml ${Judy} ${CMAKE_DL_LIBS})

gclab_sources(commands commands)
add_executable(gclab main.cc ${commands})
set_target_properties(gclab PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
# Nothing here is timed, and optimising CLI11 would double this target's build time.
target_compile_options(gclab PRIVATE -O1)
target_link_libraries(gclab PRIVATE gclab_harness CLI11::CLI11)

gclab_add_test(harness_tests harness gclab_harness)
if(TARGET harness_tests)
  file(GLOB plugin_sources CONFIGURE_DEPENDS tests/plugin/*)
  gclab_add_plugin(faulty_plugin ${plugin_sources})
  target_compile_options(faulty_plugin PRIVATE -O1)
  add_dependencies(harness_tests gclab faulty_plugin)
  target_compile_definitions(harness_tests PRIVATE GCLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    GCLAB_COMMAND="$<TARGET_FILE:gclab>" GCLAB_TEST_PLUGIN="$<TARGET_FILE:faulty_plugin>")
endif()

if(GCLAB_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
  gclab_sources(sources microbenchmarks)
  add_executable(gclab-microbenchmarks ${sources})
  set_target_properties(gclab-microbenchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(gclab-microbenchmarks PRIVATE gclab_runtime benchmark::benchmark)
  add_test(NAME microbenchmarks COMMAND gclab-microbenchmarks --benchmark_min_time=0.001)
endif()
