add_library(ash_native MODULE
  build_program.cpp code_module.cpp ir.cpp lower_calls.cpp lower_containers.cpp lower_control.cpp
  lower_exits.cpp lower_numbers.cpp lower_plain.cpp machine.cpp orc_jit.cpp plugin.cpp)
target_include_directories(ash_native SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

# Linked statically, it loads in a fifth of the time, and cannot clash with another LLVM in a Vulkan driver.
llvm_map_components_to_libnames(llvm_libraries orcjit passes native)
target_link_libraries(ash_native PRIVATE ash_native_loader ${llvm_libraries})
target_link_options(ash_native PRIVATE -Wl,--exclude-libs,ALL -Wl,--as-needed -Wl,-Bsymbolic -Wl,--wrap=__cxa_atexit)
if(NOT ASH_SANITIZE)
  target_link_options(ash_native PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,defs)
endif()
set_target_properties(ash_native PROPERTIES OUTPUT_NAME ash-native)
ash_product(ash_native lib/ash)
