add_library(pyre_math STATIC power.cpp)
ash_room(pyre_math)
