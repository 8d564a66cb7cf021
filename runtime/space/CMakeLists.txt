# Depends on nothing, so that the JIT can ask too.
add_library(pyre_space INTERFACE)
ash_room(pyre_space)
