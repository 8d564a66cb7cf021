# Compiles the standard headers once, which saves a third of a build with sanitizers. For g++, which falls
# back to the headers themselves for a file whose flags differ. A missing #include goes unnoticed in such a build.
set(header ${PROJECT_BINARY_DIR}/precompiled/standard.h)
if(NOT EXISTS ${header}.gch)
  set(names algorithm array atomic chrono cmath condition_variable deque functional map memory mutex optional
    set span string thread unordered_map vector)
  list(TRANSFORM names REPLACE ".+" "#include <\\0>\n")
  file(WRITE ${header} ${names})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-f")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -std=gnu++20 -fPIC ${flags} ${options} -x c++-header ${header})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include \"${header}\">")
