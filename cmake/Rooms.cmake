# Includes are written from the repository's root ("vm/value.h"), but the root is on no include path.
# Each library gets a private root holding only a link to its own folder, so a header can be included
# only by targets that link its library, and the layering is checked by every build.
function(ash_room target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/rooms/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE ${root})
  else()
    target_include_directories(${target} PUBLIC ${root})
  endif()
endfunction()

# Everything that is installed, without tests or benchmarks.
add_custom_target(products)

# ash_product(TARGET DESTINATION [EXPORT NAME])
function(ash_product target destination)
  add_dependencies(products ${target})
  # A run path that is rewritten on install is padded with empty entries, which mean the current folder.
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  install(TARGETS ${target} ${ARGN} DESTINATION ${destination})
endfunction()

function(ash_left_out part reason)
  message(STATUS "Left out: ${part} (${reason})")
endfunction()
