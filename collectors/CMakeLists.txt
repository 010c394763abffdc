pkg_check_modules(BoehmGC REQUIRED IMPORTED_TARGET GLOBAL bdw-gc)

gclab_sources(sources *)
target_sources(gclab_core PRIVATE ${sources})
target_link_libraries(gclab_core PRIVATE PkgConfig::BoehmGC)

gclab_add_test(collectors_tests library gclab_core)
if(TARGET collectors_tests AND GCLAB_SANITIZE MATCHES address)
  # Only the tests of stack scanning, since fake stacks make everything many times slower.
  add_test(NAME fake_stack_tests COMMAND collectors_tests --gtest_brief=1
    --gtest_filter=*Interior*:*Register*:*BrokenRules*:*AStopWaits*:*Constructors*)
  set_tests_properties(fake_stack_tests PROPERTIES
    ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=1)
endif()
