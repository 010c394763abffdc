cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(gclab GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(gclab)

add_executable(tree ${gclab_SOURCE_DIR}/docs/examples/heap/tree.cc)
target_link_libraries(tree PRIVATE gclab::gclab)
