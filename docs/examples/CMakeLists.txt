cmake_minimum_required(VERSION 3.22)
project(gclab_examples LANGUAGES C CXX)

find_package(gclab REQUIRED)

add_executable(tree heap/tree.cc)
target_link_libraries(tree PRIVATE gclab::gclab)

gclab_add_plugin(sessions workload/sessions.cc)
gclab_add_plugin(semispace collector/semispace.cc)
gclab_add_plugin(ring-broken scanner/broken.cc)
gclab_add_plugin(ring-mended scanner/mended.cc)
gclab_add_plugin(c-array scanner/array.c)

find_package(GTest)
if(GTest_FOUND)
  add_executable(ring_test scanner/ring_test.cc)
  target_link_libraries(ring_test PRIVATE gclab::validator GTest::gtest_main)
endif()
