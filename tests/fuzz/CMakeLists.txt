add_library(fuzz_models STATIC model_generator.cpp rare_branches.cpp script.cpp)
ash_room(fuzz_models)
if(NOT TARGET kiln OR NOT Catch2_FOUND)
  return()
endif()

set(trials batches.cpp container_generator.cpp engine_trial.cpp findings.cpp generator.cpp ir_trial.cpp jit_trial.cpp
  main.cpp model_trial.cpp)
add_executable(fuzz ${trials} expander.cpp grammar.cpp small_generator.cpp statement_writer.cpp)
target_link_libraries(fuzz PRIVATE ash_native_loader fuzz_models test_process translation_rig)
# The time goes into the engines and the generator of small programs, not here.
set_source_files_properties(${trials} PROPERTIES COMPILE_OPTIONS -O0)
# One folder deep, as ashvm is, so that it finds the plugins as ashvm does.
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
add_dependencies(fuzz ashvm kiln)
if(TARGET pyre_llvm)
  add_dependencies(fuzz pyre_llvm)
endif()

# What the comparisons on GPUs need besides.
add_custom_target(fuzz_gpus)
foreach(plugin pyre_cuda pyre_glsl pyre_vulkan)
  if(TARGET ${plugin})
    add_dependencies(fuzz_gpus ${plugin})
  endif()
endforeach()
if(TARGET pyre_cuda)
  add_dependencies(fuzz_gpus simulated_cuda)
endif()

# ash_fuzz_test(NAME ARGUMENTS...)
function(ash_fuzz_test name)
  add_test(NAME "fuzz.${name}" COMMAND fuzz ${ARGN})
  set_tests_properties("fuzz.${name}" PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

ash_fuzz_test("the engines agree on large programs" 2 1)
ash_fuzz_test("the JIT agrees with the interpreter on small programs" --jit 300 1)
ash_fuzz_test("kiln agrees with the interpreter on small programs" --kiln 40 1)
ash_fuzz_test("kernel IR agrees with ordinary calls" --ir 200 1001)
foreach(target vector portable cuda vulkan)
  ash_fuzz_test("kernels agree with ordinary calls on ${target}" --${target} 8 1)
endforeach()
ash_fuzz_test("kernels agree with ordinary calls on every target" --kernels 2 1)
