pkg_check_modules(BoehmGC REQUIRED IMPORTED_TARGET GLOBAL bdw-gc)

gclab_sources(sources *)
target_sources(gclab_core PRIVATE ${sources})
target_link_libraries(gclab_core PRIVATE PkgConfig::BoehmGC)

gclab_add_test(collectors_tests library gclab_core)
