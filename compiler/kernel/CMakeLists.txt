add_library(ash_kernel STATIC
  array_builtins.cpp array_changes.cpp builtins.cpp callbacks.cpp collector.cpp containers.cpp context.cpp
  derivatives.cpp draft.cpp
  factorisations.cpp finish.cpp formulas.cpp heap.cpp heap_maps.cpp layouts.cpp loops.cpp maps.cpp matrices.cpp merge.cpp
  moments.cpp numbers.cpp outer_changes.cpp outer_data.cpp outer_paths.cpp outer_reads.cpp outline.cpp packing.cpp pools.cpp
  quantiles.cpp results.cpp scalars.cpp shape.cpp sorting.cpp storing.cpp terms.cpp translate.cpp tree_fold.cpp
  walk.cpp)
ash_room(ash_kernel)
target_link_libraries(ash_kernel PUBLIC ash_vm pyre_ir PRIVATE ash_flow)
