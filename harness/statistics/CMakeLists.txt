find_package(Boost REQUIRED)

gclab_sources(sources .)
add_library(gclab_statistics STATIC ${sources})
set_target_properties(gclab_statistics PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gclab_statistics PRIVATE -O1)
target_include_directories(gclab_statistics PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gclab_statistics PRIVATE Boost::headers)

gclab_add_test(statistics_tests harness gclab_statistics)
