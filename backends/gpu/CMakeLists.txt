# What the GPU backends share. See docs/internals/gpu-backends.md.
add_library(pyre_gpu STATIC
  collector.cpp copy_threads.cpp device.cpp matmul.cpp matmul_plan.cpp operations.cpp reduction.cpp runner.cpp session.cpp
  shape.cpp tuning.cpp workspace.cpp)
ash_room(pyre_gpu)
target_link_libraries(pyre_gpu PUBLIC pyre_backend Threads::Threads)
