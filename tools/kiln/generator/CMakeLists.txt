# Pyre's generator of CPU code and the parts of LLVM that it uses, linked into one object for static executables.
# So kiln needs no LLVM on its user's machine. It is installed compressed, in a quarter of the space.
if(NOT TARGET pyre_llvm OR ASH_SANITIZE)
  ash_left_out("kernels in static executables" "they need the generator of CPU code, built without sanitizers")
  return()
endif()

add_library(pyre_static_libc OBJECT static_libc.cpp)
set(objects $<TARGET_OBJECTS:pyre_llvm> $<TARGET_OBJECTS:pyre_llvm_core> $<TARGET_OBJECTS:pyre_static_libc>)
ash_static_libraries(ours pyre_llvm)
list(TRANSFORM ours REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
get_target_property(folder pyre_llvm_core LLVM_LIBRARY_DIR)
file(GLOB llvm_archives ${folder}/libLLVM*.a)

set(packed ${PROJECT_BINARY_DIR}/lib/ash/libpyre-llvm.o.zst)
# As in the plugin, no static destructor runs.
add_custom_command(OUTPUT ${packed}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o whole.o -T ${CMAKE_CURRENT_SOURCE_DIR}/sections.ld
    -Wl,--gc-sections,--force-group-allocation,-u,pyre_code_generator,--build-id=none
    -Wl,--wrap=__cxa_atexit,--wrap=dlopen,--wrap=dlsym,--wrap=dlclose,--wrap=getpwnam_r,--wrap=getpwuid_r
    ${objects} -Wl,--start-group ${archives} ${llvm_archives} -Wl,--end-group
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DOBJECT=whole.o -DPACKED=${packed}
    -DNOTICE=${PROJECT_BINARY_DIR}/share/pyre/notices/LLVM.txt -P ${CMAKE_CURRENT_SOURCE_DIR}/Pack.cmake
  DEPENDS ${objects} pyre_static_libc pyre_llvm ${ours} sections.ld Pack.cmake
  COMMENT "Linking the code generator for static executables"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(pyre_llvm_static ALL DEPENDS ${packed})
add_dependencies(kiln pyre_llvm_static)
install(FILES ${packed} DESTINATION lib/ash)
