# What lets other builds find an installed Pyre. No file here holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

install(EXPORT Pyre NAMESPACE Pyre:: FILE PyreConfig.cmake DESTINATION lib/cmake/Pyre)
write_basic_package_version_file(PyreConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/PyreConfigVersion.cmake DESTINATION lib/cmake/Pyre)

configure_file(pyre.pc.in pyre.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pyre.pc DESTINATION lib/pkgconfig)

add_subdirectory(notices)

if(PROJECT_IS_TOP_LEVEL)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
    ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md DESTINATION share/doc/ash-lang)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/ash-lang OPTIONAL)
endif()
if(ASH_LANGUAGE)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/ash)
endif()
