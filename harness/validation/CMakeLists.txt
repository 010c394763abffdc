gclab_sources(sources . ../checking)
gclab_add_library(validator ${sources})
set_target_properties(gclab_validator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gclab_validator PRIVATE -O1)
target_link_libraries(gclab_validator PUBLIC gclab_core)

gclab_add_test(validation_tests library gclab_validator)
