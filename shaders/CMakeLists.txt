# Each shader becomes "shaders/NAME.spv.inc": its SPIR-V as a list of numbers, to include in an array.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/shaders)

set(modules "")
foreach(name chaos matmul monte_carlo probe reduce tree_sum)
  set(module ${generated}/shaders/${name}.spv.inc)
  add_custom_command(OUTPUT ${module}
    COMMAND ${GLSLANG_VALIDATOR} --quiet --target-env vulkan1.1 -x -o ${module} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.comp
    DEPENDS ${name}.comp arithmetic.glsl common.glsl layout.h philox.glsl soft_double.glsl tally.glsl
    COMMENT "Compiling shader ${name}.comp"
    VERBATIM)
  list(APPEND modules ${module})
endforeach()

add_library(pyre_shaders INTERFACE ${modules})
ash_room(pyre_shaders)
target_include_directories(pyre_shaders INTERFACE ${generated})
