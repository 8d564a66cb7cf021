add_library(pyre_backend INTERFACE)
ash_room(pyre_backend)
target_link_libraries(pyre_backend INTERFACE pyre_ir pyre_math)
