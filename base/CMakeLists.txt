add_library(base STATIC descriptor.cpp destination.cpp output_file.cpp)
ash_room(base)
