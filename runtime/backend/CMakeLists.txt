add_library(pyre_backend STATIC result_builder.cpp tile_reducer.cpp tree_node.cpp)
ash_room(pyre_backend)
target_link_libraries(pyre_backend PUBLIC base pyre_ir pyre_operations)
