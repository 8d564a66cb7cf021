# Tests and benchmarks stay out of bin/ and lib/, which mirror an install.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

find_package(Catch2 2.13 QUIET)
add_subdirectory(support)
add_subdirectory(bench)
if(TARGET kiln)
  add_subdirectory(fuzz)
endif()

if(NOT Catch2_FOUND)
  ash_left_out("tests" "Catch2 2.13 was not found")
  return()
endif()

add_subdirectory(simulated_cuda)
add_subdirectory(runtime)
add_subdirectory(pyre)
add_subdirectory(backends)

if(ASH_LANGUAGE)
  add_subdirectory(vm)
  add_subdirectory(compiler)
  add_subdirectory(cases)
  add_subdirectory(numbers)
  add_subdirectory(ashvm)
  add_subdirectory(kiln)
endif()
