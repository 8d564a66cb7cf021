# The check is laid out in the build tree as in its archive, with links in place of copies.
set(tree ${PROJECT_BINARY_DIR}/gpu-check)
file(MAKE_DIRECTORY ${tree})
foreach(link bin=${PROJECT_BINARY_DIR}/bin lib=${PROJECT_BINARY_DIR}/lib examples=${PROJECT_SOURCE_DIR}/examples
    large=${CMAKE_CURRENT_SOURCE_DIR}/large scripts=${CMAKE_CURRENT_SOURCE_DIR}/scripts
    peers=${PROJECT_SOURCE_DIR}/tests/bench/models)
  string(REGEX MATCH "^([^=]*)=(.*)" link "${link}")
  file(CREATE_LINK ${CMAKE_MATCH_2} ${tree}/${CMAKE_MATCH_1} SYMBOLIC)
endforeach()

add_executable(gpu_check_products products/cublas.cpp products/main.cpp)
target_link_libraries(gpu_check_products PRIVATE side_by_side ${CMAKE_DL_LIBS})
target_include_directories(gpu_check_products PRIVATE ../bench)
target_compile_options(gpu_check_products PRIVATE -O0)
set_target_properties(gpu_check_products PROPERTIES OUTPUT_NAME products RUNTIME_OUTPUT_DIRECTORY ${tree}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/lib")

find_package(nlohmann_json 3.9 REQUIRED)
set(sources cases environment events files gpus main options peers products pyre_tool pythons results scripts steps
  summary)
list(TRANSFORM sources REPLACE ".+" "runner/\\0.cpp")
add_executable(gpu_check ${sources})
target_link_libraries(gpu_check PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_options(gpu_check PRIVATE -O0) # it only waits for other programs
# It must start where the C++ library is missing, since it is what supplies that.
if(NOT ASH_SANITIZE)
  target_link_options(gpu_check PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(gpu_check PROPERTIES OUTPUT_NAME run RUNTIME_OUTPUT_DIRECTORY ${tree})
foreach(part gpu_check_products ashvm pyre_tool pyre_cuda pyre_vulkan pyre_llvm pyre_glsl)
  if(TARGET ${part})
    add_dependencies(gpu_check ${part})
  endif()
endforeach()

if(NOT Catch2_FOUND)
  return()
endif()
add_library(stand_in_cublas MODULE stand_in_cublas.c)
ash_tests(gpu_check SOURCES gpu_check_test.cpp LINK test_simulated_cuda)
add_dependencies(gpu_check_tests gpu_check stand_in_cublas)
target_compile_definitions(gpu_check_tests PRIVATE STAND_IN_CUBLAS="$<TARGET_FILE:stand_in_cublas>")
