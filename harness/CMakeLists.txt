find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What a subcommand needs to register itself.
add_library(gclab_command STATIC command.cc plugins.cc)
set_target_properties(gclab_command PROPERTIES UNITY_BUILD ON)
target_compile_options(gclab_command PRIVATE -O1)
target_link_libraries(gclab_command PUBLIC gclab_workloads PRIVATE ${CMAKE_DL_LIBS})

gclab_sources(commands commands)
add_executable(gclab main.cc ${commands})
set_target_properties(gclab PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Nothing here is timed, and optimising CLI11 would double this target's build time.
target_compile_options(gclab PRIVATE -O0)
target_compile_definitions(gclab PRIVATE GCLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gclab PRIVATE gclab_command CLI11::CLI11 nlohmann_json::nlohmann_json)
# A library of workloads only registers itself, so nothing names its symbols.
target_link_options(gclab PRIVATE LINKER:--no-as-needed)

# Each folder with a CMakeLists.txt builds a library, and links it to `gclab` if a command needs it.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
