gclab_sources(sources . programs)
add_library(gclab_workloads SHARED ${sources})
add_library(gclab::workloads ALIAS gclab_workloads)
set_target_properties(gclab_workloads PROPERTIES EXPORT_NAME workloads)
target_link_libraries(gclab_workloads PUBLIC gclab_core)
target_link_options(gclab_workloads PRIVATE LINKER:-Bsymbolic-functions)

gclab_add_test(workloads_tests library gclab_workloads)
