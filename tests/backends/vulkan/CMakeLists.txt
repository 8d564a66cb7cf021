if(NOT TARGET pyre_vulkan)
  add_test(NAME "vulkan.backend" COMMAND sh -c "echo 'skipped: the Vulkan backend was not built'; exit 77")
  set_tests_properties("vulkan.backend" PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

find_library(VULKAN_LOADER NAMES libvulkan.so.1 vulkan HINTS ENV VULKAN_SDK PATH_SUFFIXES lib)
find_file(LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
  PATHS /usr/share /usr/local/share PATH_SUFFIXES vulkan/icd.d)

# It takes the loader's name, in a folder of its own so that nothing finds it by accident.
add_library(vulkan_shim SHARED shim.cpp shim_shaders.cpp)
target_link_libraries(vulkan_shim PRIVATE vulkan_headers ${CMAKE_DL_LIBS})
target_compile_definitions(vulkan_shim PRIVATE VULKAN_LOADER="${VULKAN_LOADER}")
set_target_properties(vulkan_shim PROPERTIES
  OUTPUT_NAME vulkan SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/shim)

add_executable(vulkan_libpyre_user driver_leaks.cpp libpyre_user.cpp)
target_link_libraries(vulkan_libpyre_user PRIVATE vulkan_shim vulkan_headers pyre test_conformance)

ash_tests(vulkan SOURCES driver_leaks.cpp fault_test.cpp hidden_cards_test.cpp lavapipe.cpp pace_test.cpp
  specification_test.cpp user_kernel_test.cpp vulkan_test.cpp
  LINK pyre_vulkan_core test_conformance test_gpu_kernels test_simulated_cuda)
if(TARGET pyre_glsl)
  add_dependencies(vulkan_tests pyre_glsl)
endif()
add_dependencies(vulkan_tests vulkan_shim vulkan_libpyre_user pyre_vulkan pyre_tool)
target_compile_definitions(vulkan_tests PRIVATE
  LAVAPIPE_MANIFEST="${LAVAPIPE_MANIFEST}"
  LIBPYRE_USER="$<TARGET_FILE:vulkan_libpyre_user>"
  SHADER_CACHE="${CMAKE_CURRENT_BINARY_DIR}/shader-cache"
  VULKAN_LOADER="${VULKAN_LOADER}"
  VULKAN_SHIM="$<TARGET_FILE:vulkan_shim>")
