# The policy is pure: no threads, files, drivers or clock, so a simulator can drive it.
add_library(pyre_placement STATIC
  backlog.cpp dealer.cpp kernel_demand.cpp kernel_pieces.cpp kernel_schedule.cpp pay_off.cpp placer.cpp rates.cpp
  sample_backlog.cpp schedule.cpp schedule_feedback.cpp schedule_pieces.cpp schedule_trials.cpp target.cpp
  trial.cpp work.cpp)
ash_room(pyre_placement)
target_link_libraries(pyre_placement PUBLIC pyre_support)
