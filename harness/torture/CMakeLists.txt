add_executable(gclab-torture torture.cc)
set_target_properties(gclab-torture PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(gclab-torture PRIVATE -O1)
target_compile_definitions(gclab-torture PRIVATE
  GCLAB_SAMPLES="${PROJECT_SOURCE_DIR}/workloads/replay/tests/inputs")
target_link_libraries(gclab-torture PRIVATE gclab_every_workload gclab_validator)
add_test(NAME torture COMMAND gclab-torture 15)
