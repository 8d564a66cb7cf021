option(ASH_VULKAN "Build the Vulkan backend if its headers and glslang are there" ON)
if(NOT ASH_VULKAN)
  ash_left_out("the Vulkan backend" "ASH_VULKAN is off")
  return()
endif()

find_path(VULKAN_HEADERS vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
find_path(VOLK_FOLDER volk.c HINTS ENV VULKAN_SDK PATH_SUFFIXES include include/volk volk)
find_program(GLSLANG_VALIDATOR NAMES glslangValidator glslang HINTS ENV VULKAN_SDK PATH_SUFFIXES bin)
if(NOT VULKAN_HEADERS OR NOT VOLK_FOLDER OR NOT GLSLANG_VALIDATOR)
  ash_left_out("the Vulkan backend"
    "it needs Vulkan-Headers, volk and glslang; on Debian: libvulkan-dev libvulkan-volk-dev glslang-tools")
  return()
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/shaders ${PROJECT_BINARY_DIR}/shaders)

# Vulkan's structures are meant to be filled in part, with zeros for the rest.
add_library(vulkan_headers INTERFACE)
target_include_directories(vulkan_headers SYSTEM INTERFACE ${VULKAN_HEADERS} ${VOLK_FOLDER})
target_compile_options(vulkan_headers INTERFACE -Wno-missing-field-initializers)

# All but the entry point, so that tests can link it.
add_library(pyre_vulkan_core STATIC
  adapter.cpp api.cpp arithmetic.cpp buffer.cpp context.cpp device.cpp engine.cpp hard_operands.cpp launches.cpp
  pipelines.cpp stream.cpp strict_floats.cpp ${VOLK_FOLDER}/volk.c)
ash_room(pyre_vulkan_core)
target_link_libraries(pyre_vulkan_core PUBLIC pyre_gpu pyre_shaders vulkan_headers ${CMAKE_DL_LIBS})
set_target_properties(pyre_vulkan_core PROPERTIES C_VISIBILITY_PRESET hidden)

add_library(pyre_vulkan MODULE plugin.cpp)
target_link_libraries(pyre_vulkan PRIVATE pyre_vulkan_core)
set_target_properties(pyre_vulkan PROPERTIES OUTPUT_NAME pyre-vulkan)
ash_product(pyre_vulkan lib/pyre)
