# It needs a CPU backend, which the final link supplies.
add_library(pyre_devices STATIC
  build_id.cpp device_trace.cpp fleet.cpp fleet_roster.cpp gpu_search.cpp host.cpp plugin.cpp settings.cpp)
ash_room(pyre_devices)
target_link_libraries(pyre_devices PUBLIC pyre_cluster pyre_exercise pyre_headers pyre_profile pyre_trace)
