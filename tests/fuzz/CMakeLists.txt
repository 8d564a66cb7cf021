add_library(fuzz_models STATIC model_generator.cpp script.cpp)
ash_room(fuzz_models)
if(NOT TARGET kiln)
  return()
endif()

add_executable(fuzz expander.cpp findings.cpp generator.cpp grammar.cpp main.cpp model_trial.cpp)
target_link_libraries(fuzz PRIVATE fuzz_models test_process)
# The time goes into the engines, not here.
target_compile_options(fuzz PRIVATE -O0)
add_dependencies(fuzz ashvm kiln)

foreach(seed 1 101)
  add_test(NAME "fuzz.the engines agree on random programs from seed ${seed}" COMMAND fuzz 2 ${seed})
endforeach()
add_test(NAME "fuzz.kernels agree with ordinary calls on random models" COMMAND fuzz --kernels 5 1)
