# Each code generator is an optional plugin, which says why when it is left out.
add_subdirectory(llvm)
add_subdirectory(glsl)
