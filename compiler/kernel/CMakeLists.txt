add_library(ash_kernel STATIC
  array_builtins.cpp builtins.cpp callbacks.cpp containers.cpp context.cpp draft.cpp finish.cpp loops.cpp matrices.cpp
  merge.cpp numbers.cpp outer_changes.cpp outer_data.cpp outer_paths.cpp outer_reads.cpp packing.cpp results.cpp scalars.cpp translate.cpp tree_fold.cpp
  walk.cpp)
ash_room(ash_kernel)
target_link_libraries(ash_kernel PUBLIC ash_vm pyre_ir PRIVATE ash_flow)
