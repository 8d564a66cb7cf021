find_package(nlohmann_json 3.10 REQUIRED)

add_library(ash_stdlib STATIC
  arguments.cpp builtins.cpp callbacks.cpp containers.cpp files.cpp json.cpp process.cpp sort.cpp strings.cpp
  values.cpp
  math.cpp random.cpp
  numbers/distribution.cpp numbers/making.cpp numbers/moments.cpp numbers/radix.cpp
  compute/linear_algebra.cpp compute/operand.cpp
  compute/models.cpp compute/sample_results.cpp compute/sample_run.cpp compute/samples.cpp
  compute/checks.cpp compute/kernels.cpp compute/matrix_mul.cpp compute/placement.cpp compute/progress.cpp
  compute/pyre_library.cpp)
ash_room(ash_stdlib)
target_link_libraries(ash_stdlib PUBLIC ash_vm pyre_headers PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(compute/pyre_library.cpp PROPERTIES
  COMPILE_DEFINITIONS PYRE_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:pyre>")
target_link_libraries(ash_stdlib PRIVATE ash_kernel)
