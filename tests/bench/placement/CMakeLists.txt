# The suite links the simulation too.
add_library(placement_simulation STATIC EXCLUDE_FROM_ALL machines.cpp simulation.cpp)
ash_room(placement_simulation)
target_link_libraries(placement_simulation PUBLIC pyre_profile PRIVATE pyre_math)

ash_benchmark(placement SOURCES placement.cpp LINK placement_simulation)
ash_benchmark(overhead SOURCES overhead.cpp LINK pyre pyre_workbench pyre_cpu)
