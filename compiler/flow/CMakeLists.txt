add_library(ash_flow STATIC flow_graph.cpp)
ash_room(ash_flow)
target_link_libraries(ash_flow PUBLIC ash_vm)
