gclab_sources(sources .)
add_library(gclab_metrics STATIC ${sources})
set_target_properties(gclab_metrics PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(gclab_metrics PUBLIC ${PROJECT_SOURCE_DIR})

gclab_add_test(metrics_tests harness gclab_metrics rapidcheck)
