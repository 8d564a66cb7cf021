add_library(test_process STATIC process.cpp scratch.cpp)
ash_room(test_process)
target_compile_definitions(test_process
  PRIVATE ASH_BUILD_DIR="${PROJECT_BINARY_DIR}" ASH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(NOT Catch2_FOUND)
  return()
endif()

add_library(test_support STATIC main.cpp)
target_link_libraries(test_support PUBLIC test_process Catch2::Catch2 Threads::Threads)
target_compile_definitions(test_support PUBLIC CATCH_CONFIG_FAST_COMPILE)
# Optimising Catch2's templates costs more than it saves.
target_compile_options(test_support PUBLIC -O0)
# It compiles Catch2's implementation, which the precompiled header leaves out.
set_target_properties(test_support PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

include(Catch)

# ash_tests(NAME [FIRST] SOURCES ... [LINK ...]): each TEST_CASE becomes the CTest test "NAME.its title".
# FIRST is for long tests, which would otherwise leave cores idle at the end of the suite.
function(ash_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "FIRST" "" "SOURCES;LINK")
  add_executable(${name}_tests ${ARG_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARG_LINK})
  set(properties TIMEOUT 300)
  if(ARG_FIRST)
    set(properties TIMEOUT 900 COST 1000)
  endif()
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}." PROPERTIES ${properties} SKIP_RETURN_CODE 77)
endfunction()
