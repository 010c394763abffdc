gclab_sources(sources .)
target_sources(gclab_core PRIVATE ${sources})

gclab_add_test(shapes_tests library gclab_core)
