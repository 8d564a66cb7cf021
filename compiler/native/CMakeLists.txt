option(ASH_NATIVE "Build kiln and the JIT if LLVM 19 is there" ON)

add_subdirectory(analysis)

add_library(ash_native_loader STATIC forecast.cpp jit.cpp jit_trace.cpp loop_estimates.cpp native_compiler.cpp)
ash_room(ash_native_loader)
target_link_libraries(ash_native_loader PUBLIC ash_analysis ${CMAKE_DL_LIBS} PRIVATE base)
target_compile_definitions(ash_native_loader PUBLIC ASH_NATIVE_VERSION="${PROJECT_VERSION}")

if(NOT ASH_NATIVE)
  ash_left_out("kiln and the JIT" "ASH_NATIVE is off")
  return()
endif()
if(NOT TARGET pyre_llvm_setup)
  ash_left_out("kiln and the JIT" "LLVM 19.1 was not found")
  return()
endif()
add_subdirectory(llvm)
