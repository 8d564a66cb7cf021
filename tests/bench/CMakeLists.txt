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
ash_benchmark(matmul SOURCES matmul.cpp matmul_peak.cpp matmul_peers.cpp LINK side_by_side ${CMAKE_DL_LIBS})
ash_benchmark(chaos SOURCES chaos.cpp LINK side_by_side)
ash_benchmark(monte_carlo SOURCES monte_carlo.cpp LINK side_by_side)

if(ASH_LANGUAGE)
  add_library(whole_process STATIC EXCLUDE_FROM_ALL whole_process.cpp)
  target_link_libraries(whole_process PUBLIC test_process)
  ash_benchmark(interpreter SOURCES interpreter.cpp LINK whole_process)
  ash_benchmark(data SOURCES data.cpp LINK whole_process)
  ash_benchmark(trace SOURCES trace.cpp LINK whole_process)
  target_compile_definitions(trace_bench PRIVATE NODE_PROGRAM="${NODE_PROGRAM}" CHROMIUM_PROGRAM="${CHROMIUM_PROGRAM}")
  ash_benchmark(script_calls SOURCES script_calls.cpp LINK whole_process pyre)
  ash_benchmark(numbers SOURCES numbers.cpp LINK whole_process)
  ash_benchmark(library SOURCES library/library.cpp LINK whole_process)
  ash_benchmark(models SOURCES models.cpp LINK whole_process)
  ash_benchmark(everyday SOURCES everyday/everyday.cpp everyday/first_run.cpp everyday/random_models.cpp
    LINK fuzz_models whole_process)
  ash_benchmark(sensitivities SOURCES sensitivities/sensitivities.cpp LINK whole_process)
  ash_benchmark(estimate SOURCES estimate/estimate.cpp everyday/first_run.cpp LINK whole_process)
  ash_benchmark(kernel_costs SOURCES kernel_costs.cpp LINK whole_process)

  if(TARGET ash_python AND PYTHON_PROGRAM)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/benchmarks/python CONTENT "#!/bin/sh
export PYTHONPATH='${PROJECT_BINARY_DIR}/python'
exec '${PYTHON_PROGRAM}' '${CMAKE_CURRENT_SOURCE_DIR}/python/bench.py' '$<TARGET_FILE:ashvm>' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  endif()

  # As their users would build them, and so with fused multiply-adds.
  function(model_peers suffix)
    foreach(kind peers vector_peers)
      add_executable(model_${kind}${suffix} EXCLUDE_FROM_ALL models/${kind}.cpp)
      target_compile_options(model_${kind}${suffix} PRIVATE -O3 -ffp-contract=fast ${ARGN})
      target_link_libraries(model_${kind}${suffix} PRIVATE OpenMP::OpenMP_CXX)
      add_dependencies(models_bench model_${kind}${suffix})
    endforeach()
    target_compile_options(model_vector_peers${suffix} PRIVATE -ffast-math)
  endfunction()
  model_peers("" -march=native)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    target_compile_options(model_vector_peers PRIVATE -mprefer-vector-width=512)
    model_peers(_avx2 -march=x86-64-v3)
  endif()
  target_compile_definitions(models_bench PRIVATE
    MODEL_PEERS="$<TARGET_FILE:model_peers>" MODEL_VECTOR_PEERS="$<TARGET_FILE:model_vector_peers>")

  ash_benchmark(native SOURCES long_script.cpp native.cpp LINK whole_process)
  foreach(name fibonacci heat mandelbrot nbody queens quicksort sieve spectral_norm)
    add_executable(${name}_twin EXCLUDE_FROM_ALL programs/${name}.cpp)
    target_compile_options(${name}_twin PRIVATE -O2)
    add_dependencies(native_bench ${name}_twin)
  endforeach()
endif()
add_subdirectory(placement)
add_subdirectory(mpi)
