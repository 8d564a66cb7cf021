# How a user's kernel runs on a GPU, whichever API drives it.
add_library(pyre_gpu STATIC ledger.cpp runner.cpp shape.cpp tuning.cpp)
ash_room(pyre_gpu)
target_link_libraries(pyre_gpu PUBLIC pyre_backend)
