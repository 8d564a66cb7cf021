add_library(ash_analysis STATIC
  builtin_hints.cpp hint_heap.cpp hints.cpp inference.cpp loop_body.cpp planner.cpp
  program_analysis.cpp unit_graph.cpp vector_loop.cpp)
ash_room(ash_analysis)
target_link_libraries(ash_analysis PUBLIC ash_flow)
