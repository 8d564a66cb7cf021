add_library(pyre_exercise STATIC exercise.cpp self_check.cpp)
ash_room(pyre_exercise)
target_link_libraries(pyre_exercise PUBLIC pyre_backend pyre_placement)
