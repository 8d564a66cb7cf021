# Depends on nothing, so that the engines can trace a script that never opens libpyre.
add_library(pyre_trace STATIC line.cpp)
ash_room(pyre_trace)
