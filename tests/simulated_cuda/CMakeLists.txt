# A stand-in for libcuda.so.1, alone in its folder so that the folder can go on LD_LIBRARY_PATH.
# It is never installed.
set(folder ${PROJECT_BINARY_DIR}/tests/simulated-driver)

# Tests link this whether or not CUDA is built, and skip if it is not.
add_library(test_simulated_cuda INTERFACE)
ash_room(test_simulated_cuda)
if(NOT TARGET pyre_cuda)
  target_compile_definitions(test_simulated_cuda INTERFACE ASH_SIMULATED_CUDA_DIR="")
  return()
endif()
target_compile_definitions(test_simulated_cuda INTERFACE ASH_SIMULATED_CUDA_DIR="${folder}")

add_library(simulated_cuda SHARED
  device_api.cpp image.cpp kernel_api.cpp machine.cpp memory.cpp settings.cpp streams.cpp timeline.cpp
  transfer_api.cpp
  ptx/access.cpp ptx/collective.cpp ptx/comparison.cpp ptx/executor.cpp ptx/floating.cpp ptx/integer.cpp
  ptx/loader.cpp ptx/move.cpp ptx/scope.cpp ptx/statement.cpp ptx/tokens.cpp)
ash_room(simulated_cuda)
target_link_libraries(simulated_cuda PUBLIC cuda_headers PRIVATE Threads::Threads)
set_target_properties(simulated_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(test_simulated_cuda simulated_cuda pyre_cuda)
