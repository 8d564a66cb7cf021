cmake_minimum_required(VERSION 3.22)
project(Ash VERSION 0.1.0 LANGUAGES C CXX)

# A project that fetches this one gets only the library Pyre::pyre and its plugins, unless it asks for more.
option(ASH_LANGUAGE "Build the language; without it, only Pyre" ${PROJECT_IS_TOP_LEVEL})
option(ASH_TOOLS "Build the programs; without them, only the libraries" ${PROJECT_IS_TOP_LEVEL})
option(ASH_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(Ccache)
include(Rooms)

add_subdirectory(base)
add_subdirectory(runtime)
add_subdirectory(backends)
if(ASH_LANGUAGE)
  add_subdirectory(vm)
  add_subdirectory(compiler)
  add_subdirectory(stdlib)
  add_subdirectory(embedding)
  add_subdirectory(python)
endif()
if(ASH_TOOLS OR ASH_LANGUAGE OR ASH_TESTS)
  add_subdirectory(tools)
endif()
add_subdirectory(tools/packaging)

if(ASH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(PrecompiledHeaders)
