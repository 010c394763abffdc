pkg_check_modules(Re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(Gmp REQUIRED IMPORTED_TARGET gmpxx)
find_package(Boost REQUIRED)
find_path(Utfcpp utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

gclab_sources(sources .)
gclab_sources(programs programs)
gclab_add_library(runtime ${sources} ${programs})
# One batch lets the small functions of one file be inlined in the next. The workloads are in
# another, so that they call the runtime as a user's would.
set_target_properties(gclab_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP types)
set_source_files_properties(${programs} PROPERTIES UNITY_GROUP programs)
target_include_directories(gclab_runtime SYSTEM PRIVATE ${Utfcpp})
target_link_libraries(gclab_runtime PUBLIC gclab_workloads PRIVATE PkgConfig::Re2 PkgConfig::Gmp Boost::boost)

gclab_add_test(runtime_tests library gclab_runtime)
