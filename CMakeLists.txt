cmake_minimum_required(VERSION 3.22)
project(Ash VERSION 0.1.0 LANGUAGES C CXX)

option(ASH_LANGUAGE "Build the language; without it, only Pyre" ON)
option(ASH_TESTS "Build the tests and benchmarks" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(Rooms)

add_subdirectory(runtime)
add_subdirectory(backends)
if(ASH_LANGUAGE)
  add_subdirectory(vm)
  add_subdirectory(compiler)
  add_subdirectory(stdlib)
endif()
add_subdirectory(tools)

if(ASH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
