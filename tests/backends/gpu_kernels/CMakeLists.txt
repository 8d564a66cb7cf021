# Test cases for users' kernels. Each GPU backend's tests link them, and define what gpu.h asks for.
add_library(test_gpu_kernels OBJECT arithmetic_test.cpp gpu.cpp launches_test.cpp)
ash_room(test_gpu_kernels)
target_link_libraries(test_gpu_kernels PUBLIC test_support pyre_exercise ${CMAKE_DL_LIBS})
target_compile_definitions(test_gpu_kernels PRIVATE ASH_PLUGINS="${PROJECT_BINARY_DIR}/lib/pyre")
if(ASH_LANGUAGE)
  target_sources(test_gpu_kernels PRIVATE scripts_test.cpp)
  add_dependencies(test_gpu_kernels ashvm)
endif()
