# Carries out what placement decides. It needs a CPU backend, which the final link supplies.
add_library(pyre_core STATIC
  call.cpp call_trace.cpp kernel_trace.cpp fleet.cpp host.cpp info.cpp kernel_call.cpp kernel_compiler.cpp kernel_shelf.cpp
  ordinary_calls.cpp outcome_tree.cpp plugin.cpp record.cpp runtime.cpp
  settings.cpp)
target_sources(pyre_core PRIVATE membership.cpp rank_server.cpp)
target_link_libraries(pyre_core PUBLIC pyre_cluster)
ash_room(pyre_core)
target_link_libraries(pyre_core PUBLIC pyre_headers pyre_exercise pyre_profile pyre_trace Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(pyre_core PRIVATE pyre_space)
