# Carries out what placement decides. It needs a CPU backend, which the final link supplies.
add_library(pyre_core STATIC
  call.cpp call_trace.cpp fleet.cpp fleet_roster.cpp gpu_search.cpp host.cpp info.cpp inner_calls.cpp
  kernel_call.cpp kernel_compiler.cpp kernel_shelf.cpp kernel_trace.cpp membership.cpp ordinary_calls.cpp outcome_tree.cpp plugin.cpp
  rank_server.cpp record.cpp runtime.cpp runtime_lifetime.cpp runtime_saving.cpp settings.cpp)
ash_room(pyre_core)
target_link_libraries(pyre_core
  PUBLIC pyre_cluster pyre_headers pyre_exercise pyre_profile pyre_trace Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE pyre_space)
