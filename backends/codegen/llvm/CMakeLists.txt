set(CMAKE_DISABLE_FIND_PACKAGE_CURL ON) # LLVM would report it missing, and we use no part that needs it
find_package(LLVM 19.1 CONFIG QUIET)
if(NOT LLVM_FOUND)
  ash_left_out("compiled kernels for the CPU and CUDA" "LLVM 19.1 was not found")
  return()
endif()
add_subdirectory(core)
add_subdirectory(setup)

# The compiler of scripts lists its stages in the same way.
add_library(pyre_llvm_stages STATIC compile.cpp)
ash_room(pyre_llvm_stages)
target_link_libraries(pyre_llvm_stages PUBLIC pyre_backend pyre_llvm_setup)

option(ASH_KERNEL_LLVM "Build the generator of CPU and CUDA kernels if LLVM 19 is there" ON)
if(NOT ASH_KERNEL_LLVM)
  ash_left_out("compiled kernels for the CPU and CUDA" "ASH_KERNEL_LLVM is off")
  return()
endif()

add_library(pyre_llvm MODULE plugin.cpp values.cpp
  vector/balance.cpp vector/divergence.cpp vector/interleave.cpp vector/lanes.cpp vector/lower_control.cpp vector/lower_function.cpp
  vector/lower_memory.cpp vector/lower_philox.cpp vector/lower_routines.cpp vector/lower_samples.cpp vector/lower_seldom.cpp
  vector/frame.cpp vector/rewriter.cpp vector/set_up.cpp vector/vector_code.cpp)
ash_room(pyre_llvm)
target_link_libraries(pyre_llvm PRIVATE pyre_llvm_stages)
set_target_properties(pyre_llvm PROPERTIES OUTPUT_NAME pyre-llvm INSTALL_RPATH $ORIGIN)
ash_product(pyre_llvm lib/pyre)

if("NVPTX" IN_LIST LLVM_TARGETS_TO_BUILD)
  target_sources(pyre_llvm PRIVATE ptx/lower_thread.cpp ptx/ptx_code.cpp)
  target_link_libraries(pyre_llvm PRIVATE pyre_gpu)
else()
  ash_left_out("compiled kernels for CUDA" "this LLVM has no NVPTX target")
endif()
