find_package(PkgConfig REQUIRED)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)

add_executable(ashvm assist.cpp history_file.cpp line_editor.cpp main.cpp options.cpp repl.cpp)
ash_room(ashvm)
target_link_libraries(ashvm PRIVATE ash_compiler ash_stdlib PkgConfig::EDIT)
target_compile_definitions(ashvm PRIVATE ASH_VERSION="${PROJECT_VERSION}")
# Loading the shared C++ library would double the start-up time.
if(NOT ASH_SANITIZE)
  target_link_options(ashvm PRIVATE -static-libstdc++ -static-libgcc)
endif()
add_dependencies(ashvm pyre)
ash_product(ashvm bin)
