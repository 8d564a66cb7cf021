# For the two plugins that use LLVM: Pyre's code generator, and the compiler of scripts.
add_library(pyre_llvm_setup STATIC ir.cpp linker.cpp machine.cpp no_destructors.cpp)
ash_room(pyre_llvm_setup)
target_link_libraries(pyre_llvm_setup PUBLIC pyre_llvm_core)
target_link_options(pyre_llvm_setup INTERFACE
  LINKER:--exclude-libs,ALL,--as-needed,-Bsymbolic,--wrap=__cxa_atexit,--undefined=__wrap___cxa_atexit)
if(NOT ASH_SANITIZE)
  target_link_options(pyre_llvm_setup INTERFACE LINKER:-z,defs)
endif()
