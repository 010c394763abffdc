find_package(TBB REQUIRED)

# The core is one shared library, so that a process has one registry. shapes/ and collectors/ add
# their sources to it.
gclab_sources(sources . spaces tracing)
gclab_add_library(core ${sources})
add_library(gclab::gclab ALIAS gclab_core)
set_target_properties(gclab_core PROPERTIES OUTPUT_NAME gclab EXPORT_NAME gclab
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
target_compile_features(gclab_core PUBLIC cxx_std_20)
target_include_directories(gclab_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/gclab>)
target_link_libraries(gclab_core
  PUBLIC Threads::Threads absl::flat_hash_map absl::flat_hash_set absl::btree absl::cleanup
    absl::function_ref absl::inlined_vector absl::strings absl::str_format
  PRIVATE TBB::tbb)

gclab_add_test(heap_tests library gclab_core rapidcheck)
