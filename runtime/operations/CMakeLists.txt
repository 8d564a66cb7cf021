add_library(pyre_operations STATIC piece.cpp work.cpp)
ash_room(pyre_operations)
target_link_libraries(pyre_operations PUBLIC pyre_math PRIVATE pyre_support)
