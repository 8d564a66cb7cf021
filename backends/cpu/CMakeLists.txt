find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(pyre_cpu STATIC device.cpp reference.cpp)
ash_room(pyre_cpu)
target_link_libraries(pyre_cpu PUBLIC pyre_backend PRIVATE OpenMP::OpenMP_CXX)
