include(CudaKernels)
# The tests and the benchmark need to know both.
set(ASH_CUDA_ABSENCE "${ASH_CUDA_ABSENCE}" CACHE INTERNAL "")
set(ASH_NVCC_COMMAND "${ASH_NVCC_COMMAND}" CACHE INTERNAL "")
if(ASH_CUDA_ABSENCE)
  ash_left_out("the CUDA backend" "${ASH_CUDA_ABSENCE}")
  return()
endif()

# The toolkit's headers, without any of its libraries.
add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})

# The headers, for the kernels and the tests too.
add_library(pyre_cuda_core INTERFACE)
ash_room(pyre_cuda_core)
target_link_libraries(pyre_cuda_core INTERFACE pyre_gpu)

add_library(pyre_cuda MODULE card.cpp context.cpp driver.cpp engine.cpp launches.cpp plugin.cpp tensor_probe.cpp)
target_link_libraries(pyre_cuda PRIVATE pyre_cuda_core cuda_headers ${CMAKE_DL_LIBS})
# Its C files embed the kernels by the assembler, where ccache cannot see that those have changed.
set_target_properties(pyre_cuda PROPERTIES OUTPUT_NAME pyre-cuda C_COMPILER_LAUNCHER "")
ash_product(pyre_cuda lib/pyre)

foreach(operation matmul chaos monte_carlo tree_sum reduce)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${operation}.fatbin)
  ash_cuda_kernels(${image} ${CMAKE_CURRENT_SOURCE_DIR}/${operation}.cu INCLUDES_OF pyre_cuda)
  configure_file(image.c.in ${operation}_image.c @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${operation}_image.c PROPERTIES OBJECT_DEPENDS ${image})
  target_sources(pyre_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${operation}_image.c)
endforeach()
