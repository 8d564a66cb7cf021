if(NOT TARGET pyre_cuda)
  foreach(name cuda.backend simulated_cuda.driver)
    add_test(NAME ${name} COMMAND sh -c "echo \"skipped: $0\"; exit 77" "${ASH_CUDA_ABSENCE}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  return()
endif()

# Both link the simulated driver, so it is the libcuda.so.1 that the plugin then opens.
ash_tests(simulated_cuda SOURCES simulator_driver_test.cpp simulator_ptx_test.cpp LINK simulated_cuda)
ash_tests(cuda SOURCES end_to_end_test.cpp faults_test.cpp kernels_test.cpp rig.cpp user_kernel_test.cpp
  LINK simulated_cuda test_simulated_cuda test_conformance test_gpu_kernels pyre_cuda_core ${CMAKE_DL_LIBS})
if(TARGET pyre_llvm)
  add_dependencies(cuda_tests pyre_llvm)
endif()
add_executable(cuda_client client.cpp)
target_link_libraries(cuda_client PRIVATE pyre test_conformance)
add_dependencies(cuda_tests cuda_client products)
find_package(CUDAToolkit QUIET)
target_compile_definitions(cuda_tests PRIVATE ASH_CUDA_PLUGIN="$<TARGET_FILE:pyre_cuda>"
  ASH_CUDA_CLIENT="$<TARGET_FILE:cuda_client>" ASH_CUDA_STUB="${CUDAToolkit_LIBRARY_DIR}/stubs/libcuda.so"
  ASH_CUDA_IMAGES="${PROJECT_BINARY_DIR}/backends/cuda" ASH_PTXAS="${CUDAToolkit_BIN_DIR}/ptxas")
foreach(target simulated_cuda_tests cuda_tests)
  ash_room(${target})
  # An RPATH, unlike a RUNPATH, beats a real driver on LD_LIBRARY_PATH.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

add_test(NAME "cuda.A kernel that spills does not build"
  COMMAND ${ASH_NVCC_COMMAND} -cubin -arch=sm_75 ${CMAKE_CURRENT_SOURCE_DIR}/spilling.cu -o spilling.cubin)
set_tests_properties("cuda.A kernel that spills does not build" PROPERTIES
  PASS_REGULAR_EXPRESSION "error *: Registers are spilled")
