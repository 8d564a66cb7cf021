add_subdirectory(runtime)

if(NOT TARGET ash_native)
  ash_left_out("kiln" "it needs LLVM 19")
  return()
endif()

find_package(CLI11 2.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_executable(kiln build.cpp decompress.cpp interruption.cpp link.cpp main.cpp options.cpp staging.cpp)
ash_room(kiln)
target_link_libraries(kiln PRIVATE ash_compiler ash_image ash_native_loader ash_stdlib CLI11::CLI11 PkgConfig::ZSTD)
target_compile_definitions(kiln PRIVATE
  ASH_VERSION="${PROJECT_VERSION}" ASH_SANITIZE="${ASH_SANITIZE}"
  PYRE_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:pyre>")
# Nothing here is hot, and optimising CLI11 takes long.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(kiln ash_native ashrt pyre pyre_static)
ash_product(kiln bin)
add_subdirectory(generator)
