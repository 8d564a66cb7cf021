# Depends on nothing, so that the engines can trace a script that never opens libpyre.
add_library(pyre_trace STATIC line.cpp trace_file.cpp)
ash_room(pyre_trace)
target_link_libraries(pyre_trace PUBLIC Threads::Threads)
target_compile_definitions(pyre_trace PRIVATE PYRE_RELEASE="${PROJECT_VERSION}")
