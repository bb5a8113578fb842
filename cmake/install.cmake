# What `cmake --install` gives.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(planted_shared PROPERTIES EXPORT_NAME planted)
install(TARGETS planted_shared EXPORT planted INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS planted_static)
install(DIRECTORY include/planted TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/planted)
install(EXPORT planted NAMESPACE planted:: FILE planted-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(planted-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/planted-config-version.cmake DESTINATION ${package_folder})

# Relative to the file's own place, because the prefix may be chosen at the time of installing.
file(RELATIVE_PATH headers_from_here
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " private_modules ${library_modules} ${blas_modules})
configure_file(cmake/planted.pc.in planted.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/planted.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PLANTED_COMMAND)
  install(TARGETS planted_cli)
  install(FILES ${PROJECT_BINARY_DIR}/planted.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
if(TARGET planted-mpi)
  install(TARGETS planted-mpi)
endif()
