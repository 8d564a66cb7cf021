ash_tests(placement
  SOURCES code_cache_test.cpp kernel_exercise_test.cpp kernel_policy_test.cpp policy_test.cpp profile_test.cpp
  LINK placement_simulation pyre_execution test_guest_headers)

add_subdirectory(guest)
ash_tests(runtime SOURCES interface_test.cpp kernel_process_test.cpp process_test.cpp reduction_test.cpp LINK pyre test_guest)

# The manual's example is compiled as it stands, as C.
set(manual ${PROJECT_SOURCE_DIR}/docs/c-interface.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} page)
string(REGEX MATCH "```c\n([^`]*)```" example "${page}")
file(CONFIGURE OUTPUT example.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(c_example ${CMAKE_CURRENT_BINARY_DIR}/example.c)
set_target_properties(c_example PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_example PRIVATE -pedantic-errors -include ash_gpu.h)
target_link_libraries(c_example PRIVATE pyre)
add_dependencies(runtime_tests ashvm c_example)
ash_tests(simplify SOURCES simplify_test.cpp LINK pyre_exercise)
ash_tests(derivative SOURCES derivative_test.cpp LINK pyre_exercise)
