# Headers that nearly every file reads are compiled once. Include this after the last target.
#
# A precompiled header serves only files that are compiled with its own options. So the targets are sorted into
# groups by their options, and each group that is large enough gets one. No target has to ask for it.
#
# The price is that a missing #include may go unnoticed here. `./dev lint` reads the files without them.
# CMAKE_DISABLE_PRECOMPILE_HEADERS=ON builds without them.

# With g++, one takes about 3 s to make and saves 0.4 s a file.
set(kFewestFilesToPrecompile 12)

set(kStandardHeaders <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <condition_variable> <cstring>
  <deque> <functional> <map> <memory> <mutex> <optional> <set> <span> <stdexcept> <string> <thread> <unordered_map>
  <vector>)

# What is added for the users of a library. The first library that a target links counts.
set(kLibrariesWithHeaders test_support ash_vm)
set(kHeadersOf_test_support <filesystem> <fstream> <random> <sstream> <catch2/catch.hpp>)
set(kHeadersOf_ash_vm <vm/vm.h>)

function(ash_targets_under folder result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    ash_targets_under(${child} more)
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# The libraries whose headers and options reach the target's files.
function(ash_visible_libraries target result)
  get_property(waiting TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen "")
  while(waiting)
    list(POP_FRONT waiting library)
    if(NOT library IN_LIST seen)
      list(APPEND seen ${library})
      if(TARGET ${library})
        get_property(more TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
        list(APPEND waiting ${more})
      endif()
    endif()
  endwhile()
  set(${result} ${seen} PARENT_SCOPE)
endfunction()

# Warnings are left out, since they do not change what a header means.
function(ash_effective_options target libraries result)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  foreach(library IN LISTS libraries)
    if(library STREQUAL "OpenMP::OpenMP_CXX") # an imported target cannot be seen outside its folder
      list(APPEND options "SHELL:${OpenMP_CXX_FLAGS}")
    elseif(TARGET ${library})
      get_property(more TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
      list(APPEND options ${more})
    endif()
  endforeach()
  list(FILTER options EXCLUDE REGEX "^-W")
  list(REMOVE_DUPLICATES options)
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# Exempts C files and files with options of their own, and counts the rest.
function(ash_count_precompilable target result)
  get_target_property(folder ${target} SOURCE_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources INCLUDE REGEX "[.](c|cpp)$")
  set(count 0)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    get_property(options SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
    if(options OR source MATCHES "[.]c$")
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    else()
      math(EXPR count "${count} + 1")
    endif()
  endforeach()
  set(${result} ${count} PARENT_SCOPE)
endfunction()

# A target that only makes the header, with `options`, for the users of `library` if that is not empty.
function(ash_precompiled_header name library options)
  set(source ${PROJECT_BINARY_DIR}/precompiled/empty.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  set_property(TARGET ${name} PROPERTY COMPILE_OPTIONS ${options})
  target_precompile_headers(${name} PRIVATE ${kStandardHeaders} ${kHeadersOf_${library}})
  if(library)
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_COMPILE_DEFINITIONS>)
  endif()
  # Otherwise clang refuses a header that ccache has kept, once its sources have newer dates.
  target_compile_options(${name} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

function(ash_precompile_headers)
  ash_targets_under(${PROJECT_SOURCE_DIR} targets)
  set(groups "")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(exempt ${target} DISABLE_PRECOMPILE_HEADERS)
    # Benchmarks' peers are built as their own users would build them.
    get_target_property(on_request ${target} EXCLUDE_FROM_ALL)
    if(type MATCHES "UTILITY|INTERFACE" OR exempt OR on_request)
      continue()
    endif()
    ash_visible_libraries(${target} libraries)
    ash_effective_options(${target} "${libraries}" options)
    set(library "")
    foreach(candidate IN LISTS kLibrariesWithHeaders)
      if(NOT library AND (candidate IN_LIST libraries OR candidate STREQUAL target))
        set(library ${candidate})
      endif()
    endforeach()
    if(library STREQUAL "ash_vm" AND "-O0" IN_LIST options) # too few for a header of their own
      set(library "")
    endif()

    string(MD5 group "${library};${options}")
    string(SUBSTRING ${group} 0 8 group)
    if(NOT group IN_LIST groups)
      list(APPEND groups ${group})
      set(library_${group} "${library}")
      set(options_${group} "${options}")
      set(files_${group} 0)
    endif()
    ash_count_precompilable(${target} count)
    if(count GREATER 0)
      list(APPEND targets_${group} ${target})
      math(EXPR files_${group} "${files_${group}} + ${count}")
    endif()
  endforeach()

  # The standard library turns off these false warnings inside std::string, by pragmas that g++ before 15
  # does not keep in a precompiled header.
  set(lost_pragmas "")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
    set(lost_pragmas -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
  endif()

  foreach(group IN LISTS groups)
    if(files_${group} LESS kFewestFilesToPrecompile)
      continue()
    endif()
    ash_precompiled_header(ash_headers_${group} "${library_${group}}" "${options_${group}}")
    foreach(target IN LISTS targets_${group})
      target_precompile_headers(${target} REUSE_FROM ash_headers_${group})
      # A program would get -fPIE, and so need a header apart from the libraries'.
      target_compile_options(${target} PRIVATE -fPIC ${lost_pragmas})
    endforeach()
  endforeach()
endfunction()

ash_precompile_headers()
