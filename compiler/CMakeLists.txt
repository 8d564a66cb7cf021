add_subdirectory(syntax)
add_subdirectory(bytecode)
add_subdirectory(native)
