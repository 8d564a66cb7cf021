# What any program needs of the system. It depends on nothing of ours.
add_library(base STATIC cgroup.cpp descriptor.cpp destination.cpp files.cpp output_file.cpp workers.cpp)
ash_room(base)
target_link_libraries(base PUBLIC Threads::Threads)
