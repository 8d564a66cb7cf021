add_library(ash_native MODULE
  build_program.cpp code_module.cpp first_round.cpp lower_calls.cpp lower_checks.cpp lower_containers.cpp
  lower_control.cpp lower_exits.cpp lower_numbers.cpp lower_plain.cpp lower_vectors.cpp orc_jit.cpp
  plugin.cpp vector_code.cpp vector_setup.cpp)
target_link_libraries(ash_native PRIVATE ash_native_loader pyre_llvm_stages)
if(NOT ASH_SANITIZE)
  target_link_options(ash_native PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(ash_native PROPERTIES OUTPUT_NAME ash-native INSTALL_RPATH $ORIGIN/../pyre)
ash_product(ash_native lib/ash)
