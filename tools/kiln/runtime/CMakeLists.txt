add_library(ash_image STATIC image_loader.cpp image_writer.cpp)
ash_room(ash_image)
target_link_libraries(ash_image PUBLIC ash_vm)

# ash_static_libraries(RESULT TARGET...): every static library of ours that the targets lead to.
function(ash_static_libraries result)
  set(waiting ${ARGN})
  set(seen)
  set(found)
  while(waiting)
    list(POP_FRONT waiting library)
    if(NOT TARGET ${library} OR library IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${library})
    get_target_property(imported ${library} IMPORTED)
    get_target_property(type ${library} TYPE)
    if(NOT imported AND type STREQUAL "STATIC_LIBRARY")
      list(APPEND found ${library})
    endif()
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(more TARGET ${library} PROPERTY ${property})
      list(FILTER more INCLUDE REGEX "^[a-z_]+$")
      list(APPEND waiting ${more})
    endforeach()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# ash_archive(TARGET DESTINATION SOURCES ... LINK ... WITHOUT PATTERN): an archive for users' links. It holds
# every library of ours that LINK leads to, less the objects whose paths match the pattern.
function(ash_archive target destination)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "WITHOUT" "SOURCES;LINK")
  add_library(${target} STATIC ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE ${ARG_LINK})
  ash_static_libraries(libraries ${ARG_LINK})
  foreach(library IN LISTS libraries)
    target_sources(${target} PRIVATE "$<FILTER:$<TARGET_OBJECTS:${library}>,EXCLUDE,${ARG_WITHOUT}>")
  endforeach()
  set_target_properties(${target} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  ash_product(${target} ${destination})
endfunction()

ash_archive(ashrt lib
  SOURCES ash_main.cpp left_out.cpp linked_icu.cpp linked_pyre.cpp no_dlopen.cpp
  LINK ash_image ash_stdlib
  WITHOUT "/(embedded_sources|image_writer|pyre_library)[.]cpp[.]o$")

ash_archive(pyre_static lib/ash
  SOURCES no_plugins.cpp
  LINK pyre_api pyre_cpu
  WITHOUT "/plugin[.]cpp[.]o$")
set_target_properties(pyre_static PROPERTIES OUTPUT_NAME pyre-static)
