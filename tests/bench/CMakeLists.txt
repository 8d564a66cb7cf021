add_custom_target(benchmarks)
add_dependencies(benchmarks products)

# ash_benchmark(NAME SOURCES ... [LINK ...]): a program that `./dev bench NAME` runs.
function(ash_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LINK")
  add_executable(${name}_bench EXCLUDE_FROM_ALL ${ARG_SOURCES})
  target_link_libraries(${name}_bench PRIVATE ${ARG_LINK})
  set_target_properties(${name}_bench PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/benchmarks)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(side_by_side STATIC EXCLUDE_FROM_ALL matmul_answers.cpp side_by_side.cpp)
target_link_libraries(side_by_side PUBLIC pyre OpenMP::OpenMP_CXX)
ash_benchmark(matmul SOURCES matmul.cpp LINK side_by_side ${CMAKE_DL_LIBS})
ash_benchmark(chaos SOURCES chaos.cpp LINK side_by_side)
ash_benchmark(monte_carlo SOURCES monte_carlo.cpp LINK side_by_side)
add_subdirectory(cuda)

if(ASH_LANGUAGE)
  add_library(whole_process STATIC EXCLUDE_FROM_ALL whole_process.cpp)
  target_link_libraries(whole_process PUBLIC test_process)
  ash_benchmark(interpreter SOURCES interpreter.cpp LINK whole_process)
  ash_benchmark(script_calls SOURCES script_calls.cpp LINK whole_process pyre)
endif()
add_subdirectory(placement)
