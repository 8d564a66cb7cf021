# Flags and output folders that hold for every target.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    # The other project's build type is its own affair, but our kernels are of no use unoptimised.
    add_compile_options(-O3)
  endif()
endif()

set(ASH_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
option(ASH_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree is laid out as an install, so programs find their libraries the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

# Compilers fuse a*b+c where they can, which would make results depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections -Wall -Wextra)
add_link_options(-Wl,--gc-sections)
# g++ 12 sees overlapping copies in `"literal" + std::string`, where there are none.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
if(ASH_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(ASH_SANITIZE)
  add_compile_options(-fsanitize=${ASH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ASH_SANITIZE})
endif()

find_package(Threads REQUIRED)
