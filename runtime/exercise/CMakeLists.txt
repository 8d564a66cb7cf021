add_library(pyre_exercise STATIC
  derivative_kernels.cpp exercise.cpp kernel_checker.cpp node_checker.cpp reduction_kernels.cpp random_kernel.cpp self_check.cpp standard_kernels.cpp values.cpp)
ash_room(pyre_exercise)
target_link_libraries(pyre_exercise PUBLIC pyre_backend pyre_derivative pyre_placement)
set_source_files_properties(random_kernel.cpp standard_kernels.cpp PROPERTIES COMPILE_OPTIONS -O1)
