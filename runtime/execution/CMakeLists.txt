add_library(pyre_execution STATIC
  call.cpp call_trace.cpp function_call.cpp info.cpp inner_calls.cpp left_samples.cpp operation_call.cpp origins.cpp
  outcome_tree.cpp record.cpp runtime.cpp runtime_lifetime.cpp runtime_saving.cpp stages.cpp)
ash_room(pyre_execution)
target_link_libraries(pyre_execution PUBLIC pyre_kernels)
