include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/Kordis)
configure_package_config_file(cmake/KordisConfig.cmake.in KordisConfig.cmake
                              INSTALL_DESTINATION ${config_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(KordisConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/kordis TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/KordisConfig.cmake ${PROJECT_BINARY_DIR}/KordisConfigVersion.cmake
              cmake/KordisTargets.cmake cmake/KordisIo.cmake cmake/KordisCompiled.cmake
        DESTINATION ${config_dir})
install(DIRECTORY cmake/compiled DESTINATION ${config_dir})
install(DIRECTORY examples/cases DESTINATION ${CMAKE_INSTALL_DATADIR}/kordis)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME kordis)
  set(CPACK_PACKAGE_VENDOR Kordis)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "/build[^/]*/" "/output/")
  include(CPack)
endif()
