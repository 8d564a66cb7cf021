# For the two plugins that hold LLVM: Pyre's code generator, and the compiler of scripts.
add_library(pyre_llvm_setup STATIC ir.cpp linker.cpp machine.cpp)
ash_room(pyre_llvm_setup)
target_include_directories(pyre_llvm_setup SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})

# Linked statically, it loads in a fifth of the time, and cannot clash with another LLVM in a Vulkan driver.
llvm_map_components_to_libnames(llvm_libraries orcjit passes native)
target_link_libraries(pyre_llvm_setup PUBLIC ${llvm_libraries})
target_link_options(pyre_llvm_setup INTERFACE
  -Wl,--exclude-libs,ALL -Wl,--as-needed -Wl,-Bsymbolic -Wl,--wrap=__cxa_atexit)
if(NOT ASH_SANITIZE)
  target_link_options(pyre_llvm_setup INTERFACE -Wl,-z,defs)
endif()
