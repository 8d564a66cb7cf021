# The one copy of LLVM, which Pyre's code generator and the compiler of scripts both load. It holds only the parts
# that they use, and so loads in a fifth of the time of the system's libLLVM.
add_library(pyre_llvm_core SHARED core.cpp ../setup/no_destructors.cpp)
ash_room(pyre_llvm_core)
target_include_directories(pyre_llvm_core SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})

set(components orcjit passes native)
if("NVPTX" IN_LIST LLVM_TARGETS_TO_BUILD)
  list(APPEND components NVPTX)
  target_compile_definitions(pyre_llvm_core PUBLIC PYRE_HAS_NVPTX)
endif()
llvm_map_components_to_libnames(llvm_libraries ${components})
target_link_libraries(pyre_llvm_core PRIVATE ${llvm_libraries})

# An archive gives only the files that something asks for. Each name here brings in one file of the C interface.
foreach(name LLVMContextCreate LLVMCreateDIBuilder LLVMCreateMemoryBufferWithMemoryRangeCopy LLVMCreateTargetMachine
    LLVMDisposeTargetData LLVMGetErrorMessage LLVMOrcCreateLLJIT LLVMRunPasses LLVMVerifyModule)
  target_link_options(pyre_llvm_core PRIVATE LINKER:--undefined=${name})
endforeach()

set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/core.map)
target_link_options(pyre_llvm_core PRIVATE
  LINKER:--version-script=${symbols},--as-needed,-Bsymbolic,--wrap=__cxa_atexit)
# Only C crosses its border, so it can keep a C++ library of its own. That spares the JIT from loading the shared one.
if(NOT ASH_SANITIZE)
  target_link_options(pyre_llvm_core PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
endif()
set_target_properties(pyre_llvm_core PROPERTIES OUTPUT_NAME pyre-llvm-core LINK_DEPENDS ${symbols}
  LLVM_LIBRARY_DIR ${LLVM_LIBRARY_DIR}) # for kiln, which links LLVM once more
ash_product(pyre_llvm_core lib/pyre)
