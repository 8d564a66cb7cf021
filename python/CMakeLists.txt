# The package ash_lang, laid out in python/ of the build folder as it is in a wheel.
option(ASH_PYTHON "Build the Python package if Python's headers are there" ON)
if(NOT ASH_PYTHON OR CMAKE_CROSSCOMPILING)
  ash_left_out("the Python package" "ASH_PYTHON is off, or this is a cross build")
  return()
endif()
# Any version's headers will do, since the extension keeps to the stable ABI.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  ash_left_out("the Python package" "the headers of Python 3.10 or later were not found")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/ash_lang)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS ash_lang/*.py ash_lang/*.pyi ash_lang/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)

add_library(ash_python MODULE
  extension/conversion.cpp extension/engine.cpp extension/function.cpp extension/interrupts.cpp extension/module.cpp)
ash_room(ash_python)
target_link_libraries(ash_python PRIVATE ash Python3::Module Threads::Threads)
set_target_properties(ash_python PROPERTIES
  PREFIX "" OUTPUT_NAME _core.abi3 LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib
  DISABLE_PRECOMPILE_HEADERS ON) # Python.h has to come first
add_dependencies(products ash_python)

# All that a wheel holds.
add_custom_target(python_package)
foreach(target ash_python pyre_cuda pyre_glsl pyre_llvm pyre_vulkan)
  if(TARGET ${target})
    add_dependencies(python_package ${target})
  endif()
endforeach()
