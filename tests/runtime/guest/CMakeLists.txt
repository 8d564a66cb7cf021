# Programs that use libpyre, and a second install of the library whose plugins are fakes.
add_executable(guest guest.cpp)
target_link_libraries(guest PRIVATE pyre pyre_workbench pyre_cpu)

add_executable(model_guest model_guest.cpp)
target_link_libraries(model_guest PRIVATE pyre pyre_exercise test_guest_headers Threads::Threads ${CMAKE_DL_LIBS})

set(folder ${PROJECT_BINARY_DIR}/tests/fake-install)
add_library(fake_plugin MODULE fake_plugin.cpp)
target_link_libraries(fake_plugin PRIVATE pyre_cpu test_guest_headers)
set_target_properties(fake_plugin PROPERTIES OUTPUT_NAME pyre-cuda LIBRARY_OUTPUT_DIRECTORY ${folder}/pyre)
add_library(fake_generator MODULE fake_generator.cpp)
target_link_libraries(fake_generator PRIVATE pyre_backend test_guest_headers ${CMAKE_DL_LIBS})
target_compile_definitions(fake_generator PRIVATE REAL_GENERATOR="${PROJECT_BINARY_DIR}/lib/pyre/libpyre-llvm.so")
set_target_properties(fake_generator PROPERTIES OUTPUT_NAME pyre-llvm LIBRARY_OUTPUT_DIRECTORY ${folder}/pyre)
add_custom_command(OUTPUT ${folder}/libpyre.so.1
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:pyre> ${folder}/libpyre.so.1
  COMMAND ${CMAKE_COMMAND} -E create_symlink libpyre-cuda.so ${folder}/pyre/libpyre-vulkan.so
  COMMAND ${CMAKE_COMMAND} -E create_symlink libpyre-llvm.so ${folder}/pyre/libpyre-glsl.so
  DEPENDS pyre fake_plugin fake_generator)
add_custom_target(fake_install DEPENDS ${folder}/libpyre.so.1)

add_library(test_guest_headers INTERFACE)
ash_room(test_guest_headers)

add_library(test_guest INTERFACE)
target_link_libraries(test_guest INTERFACE test_guest_headers)
add_dependencies(test_guest guest model_guest fake_install)
