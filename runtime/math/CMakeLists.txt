add_library(pyre_math INTERFACE)
ash_room(pyre_math)
