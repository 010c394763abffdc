gclab_sources(sources . programs)
gclab_add_library(workloads ${sources})
target_link_libraries(gclab_workloads PUBLIC gclab_core)

if(GCLAB_BUILD_RUNTIME)
  add_subdirectory(runtime)
  add_subdirectory(replay)
  # Nothing calls into these but their own registration.
  add_library(gclab_every_workload INTERFACE)
  target_link_libraries(gclab_every_workload INTERFACE -Wl,--no-as-needed gclab_runtime gclab_replay)
  gclab_add_test(workloads_tests library gclab_every_workload)
endif()
