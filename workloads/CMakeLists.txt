gclab_sources(sources . programs)
gclab_add_library(workloads ${sources})
target_link_libraries(gclab_workloads PUBLIC gclab_core)

gclab_add_test(workloads_tests library gclab_workloads)
