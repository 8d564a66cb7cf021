# A program that uses libpyre, and a second install of the library whose GPU plugins are fakes.
add_executable(guest guest.cpp)
target_link_libraries(guest PRIVATE pyre pyre_workbench pyre_cpu)

set(folder ${PROJECT_BINARY_DIR}/tests/fake-install)
add_library(fake_plugin MODULE fake_plugin.cpp)
target_link_libraries(fake_plugin PRIVATE pyre_cpu)
set_target_properties(fake_plugin PROPERTIES OUTPUT_NAME pyre-cuda LIBRARY_OUTPUT_DIRECTORY ${folder}/pyre)
add_custom_command(OUTPUT ${folder}/libpyre.so.1
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:pyre> ${folder}/libpyre.so.1
  COMMAND ${CMAKE_COMMAND} -E create_symlink libpyre-cuda.so ${folder}/pyre/libpyre-vulkan.so
  DEPENDS pyre fake_plugin)
add_custom_target(fake_install DEPENDS ${folder}/libpyre.so.1)

add_library(test_guest_headers INTERFACE)
ash_room(test_guest_headers)

add_library(test_guest INTERFACE)
target_link_libraries(test_guest INTERFACE test_guest_headers)
add_dependencies(test_guest guest fake_install)
