# How a user's kernel runs on a GPU, whichever API drives it.
add_library(pyre_launch STATIC ledger.cpp runner.cpp shape.cpp tuning.cpp)
ash_room(pyre_launch)
target_link_libraries(pyre_launch PUBLIC pyre_backend)
