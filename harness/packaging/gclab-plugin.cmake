# gclab_add_plugin(NAME SOURCES...) builds NAME.so, for `gclab --plugin`. It is compiled as the
# built-in collectors are, so that it runs as fast.
function(gclab_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE gclab::workloads gclab::validator
    $<TARGET_NAME_IF_EXISTS:gclab::runtime>)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition $<$<CONFIG:>:-O3>)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${name} PRIVATE -march=x86-64-v2)
  endif()
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()
