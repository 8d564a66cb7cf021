# Finds nvcc, and compiles kernels to fat binaries. Sets ASH_CUDA_ABSENCE to the reason if it cannot.
# CMake's CUDA language is not enabled: nothing is linked with the CUDA runtime.

option(ASH_CUDA "Build the CUDA backend if the CUDA Toolkit is there" ON)

set(ASH_CUDA_ABSENCE "")
if(NOT ASH_CUDA)
  set(ASH_CUDA_ABSENCE "ASH_CUDA is off")
  return()
endif()

find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  set(ASH_CUDA_ABSENCE "the CUDA Toolkit was not found; put nvcc on PATH or set CUDAToolkit_ROOT")
  return()
elseif(CUDAToolkit_VERSION VERSION_LESS 12.0)
  set(ASH_CUDA_ABSENCE "the CUDA Toolkit is ${CUDAToolkit_VERSION}, and 12.0 is the oldest that will do")
  return()
endif()

# nvcc fuses a*b+c unless told not to. A register spill, or any other use of local memory, is an error.
set(ASH_NVCC_COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 --fmad=false --expt-relaxed-constexpr
  --ptxas-options=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)

# nvcc refuses a host compiler that is newer than it knows, which should cost only this backend.
if(NOT ASH_NVCC_WORKS STREQUAL CUDAToolkit_NVCC_EXECUTABLE)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_probe.cu)
  file(WRITE ${probe} "#include <array>\n__global__ void probe() {}\n")
  execute_process(COMMAND ${ASH_NVCC_COMMAND} -ptx -arch=compute_75 ${probe} -o ${probe}.ptx
    RESULT_VARIABLE status OUTPUT_VARIABLE complaint ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    string(STRIP "${complaint}" complaint)
    string(REPLACE "\n" " " complaint "${complaint}")
    set(ASH_CUDA_ABSENCE "nvcc cannot compile an empty kernel: ${complaint}")
    return()
  endif()
  set(ASH_NVCC_WORKS ${CUDAToolkit_NVCC_EXECUTABLE} CACHE INTERNAL "")
endif()

# ash_cuda_kernels(IMAGE SOURCE INCLUDES_OF TARGET)
#
# Every cubin is assembled from PTX that is in the image too, uncompressed, so the simulated driver runs
# what the cards run. A cubin serves every later card of its major version. For older drivers the PTX
# is also left beside the image.
function(ash_cuda_kernels image source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "INCLUDES_OF" "")
  set(codes 75:sm_75 75:compute_75 80:sm_80 80:compute_80 90:sm_90 90:compute_90)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND codes 90:sm_100 90:sm_120)
  endif()
  list(TRANSFORM codes REPLACE "(.+):(.+)" "-gencode=arch=compute_\\1,code=\\2")
  cmake_path(GET source FILENAME name)
  add_custom_command(OUTPUT ${image}
    BYPRODUCTS ${image}.75.ptx ${image}.80.ptx ${image}.90.ptx
    COMMAND ${CMAKE_COMMAND} -E make_directory ${image}.kept
    COMMAND ${ASH_NVCC_COMMAND} -fatbin --no-compress ${codes} -MD -MF ${image}.d ${source} -o ${image}
      --keep --keep-dir ${image}.kept "-I$<JOIN:$<TARGET_PROPERTY:${ARG_INCLUDES_OF},INCLUDE_DIRECTORIES>,;-I>"
    COMMAND ${CMAKE_COMMAND} -D KEPT=${image}.kept -D IMAGE=${image} -P ${PROJECT_SOURCE_DIR}/cmake/LowerPtx.cmake
    DEPENDS ${source} ${PROJECT_SOURCE_DIR}/cmake/LowerPtx.cmake
    DEPFILE ${image}.d
    COMMENT "Compiling CUDA kernels ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
