# The headers, both libraries, and the files that find_package and pkg-config read.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/quern)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
list(TRANSFORM library_kinds PREPEND quern_ OUTPUT_VARIABLE libraries)
install(TARGETS quern ${libraries} EXPORT quern-targets)
install(EXPORT quern-targets NAMESPACE quern:: DESTINATION ${package_folder})

write_basic_package_version_file(quern-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/quern-config.cmake cmake/find-cpuinfo.cmake
              ${PROJECT_BINARY_DIR}/quern-config-version.cmake DESTINATION ${package_folder})

# Paths lead from the .pc file, so that `cmake --install --prefix` and a moved install both work.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries "${system_flags}")
if(cpuinfo_library)
  string(PREPEND private_libraries "-lcpuinfo ")
endif()
configure_file(cmake/quern.pc.in quern.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/quern.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
