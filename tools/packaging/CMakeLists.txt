# What lets other builds find an installed Pyre or Ash. No file here holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

function(ash_findable name library description)
  install(EXPORT ${name} NAMESPACE ${name}:: FILE ${name}Config.cmake DESTINATION lib/cmake/${name})
  write_basic_package_version_file(${name}ConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}ConfigVersion.cmake DESTINATION lib/cmake/${name})
  configure_file(library.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION lib/pkgconfig)
endfunction()

ash_findable(Pyre pyre "Heavy math on the fastest device, with the same bits on each")
if(ASH_LANGUAGE)
  ash_findable(Ash ash "Runs Ash scripts inside your program")
endif()

add_subdirectory(notices)

if(PROJECT_IS_TOP_LEVEL)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
    ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md DESTINATION share/doc/ash-lang)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/ash-lang OPTIONAL)
endif()
if(ASH_LANGUAGE)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/ash)
endif()
