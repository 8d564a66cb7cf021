# The policy is pure: no threads, files, drivers or clock, so a simulator can drive it.
add_library(pyre_placement STATIC
  backlog.cpp pay_off.cpp placer.cpp rates.cpp schedule.cpp schedule_code.cpp schedule_feedback.cpp
  schedule_pieces.cpp schedule_trials.cpp target.cpp trial.cpp)
ash_room(pyre_placement)
target_link_libraries(pyre_placement PUBLIC pyre_operations pyre_support)
