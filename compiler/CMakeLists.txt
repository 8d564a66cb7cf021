add_subdirectory(syntax)
add_subdirectory(bytecode)
