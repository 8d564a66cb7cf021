add_library(pyre_kernels STATIC kernel_cache.cpp kernel_compiler.cpp kernel_trace.cpp)
ash_room(pyre_kernels)
target_link_libraries(pyre_kernels PUBLIC pyre_devices)
