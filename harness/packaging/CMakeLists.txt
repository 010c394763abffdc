# What `cmake --install` and CPack put in place.
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY GCLAB_LIBRARIES)
install(TARGETS ${libraries} EXPORT gclab)
install(TARGETS gclab)
set_target_properties(gclab PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
foreach(folder IN ITEMS shapes heap workloads harness/validation harness/checking)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gclab/${folder}
    FILES_MATCHING PATTERN *.h PATTERN tests EXCLUDE PATTERN programs EXCLUDE)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN build* EXCLUDE)
file(GLOB experiments ${PROJECT_SOURCE_DIR}/results/*.toml)
install(FILES ${experiments} DESTINATION ${CMAKE_INSTALL_DATADIR}/gclab/experiments)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gclab)
install(EXPORT gclab NAMESPACE gclab:: FILE gclab-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gclab-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES gclab-config.cmake gclab-plugin.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/gclab-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH up_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(gclab.pc.in gclab.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gclab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gclab project")
set(CPACK_PACKAGE_DESCRIPTION "Compares collectors, reports on them, and validates custom scanners.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot, libabsl-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libjudy-dev, libgtest-dev")
set(CPACK_STRIP_FILES ON)
include(CPack)
