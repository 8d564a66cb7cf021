set(name "shaders.AMD's compiler takes every shader, and no fixed one spills")
if(NOT TARGET pyre_vulkan OR NOT TARGET pyre_glsl)
  add_test(NAME ${name} COMMAND sh -c "echo 'skipped: Vulkan or its generator was not built'; exit 77")
else()
  find_file(RADEON_MANIFEST NAMES radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json radeon_icd.json
    PATHS /usr/share /usr/local/share PATH_SUFFIXES vulkan/icd.d)
  ash_benchmark(shaders SOURCES amd_compiler.cpp models.cpp shaders.cpp
    LINK pyre pyre_vulkan_core translation_rig fuzz_models test_process)
  target_compile_definitions(shaders_bench PRIVATE RADEON_MANIFEST="${RADEON_MANIFEST}"
    GLSL_PLUGIN="$<TARGET_FILE:pyre_glsl>")
  target_compile_options(shaders_bench PRIVATE -O0)
  add_dependencies(shaders_bench pyre_glsl)
  set_target_properties(shaders_bench PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME ${name} COMMAND shaders_bench --test)
endif()
set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
