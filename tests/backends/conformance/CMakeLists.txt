add_library(test_conformance STATIC conformance.cpp fenced_array.cpp)
ash_room(test_conformance)
target_link_libraries(test_conformance PUBLIC pyre_cpu)
