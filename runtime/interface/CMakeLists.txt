# A static executable links these objects and a CPU backend in place of libpyre.so.
add_library(pyre_interface OBJECT pyre.cpp)
target_link_libraries(pyre_interface PUBLIC pyre_headers pyre_backend)
target_compile_definitions(pyre_interface PRIVATE PYRE_VERSION="${PROJECT_VERSION}")

add_library(pyre SHARED)
target_link_libraries(pyre PUBLIC pyre_headers PRIVATE pyre_interface pyre_cpu)
set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/libpyre.map)
# Threads and exit handlers outlive a dlclose, so the library is never unloaded.
target_link_options(pyre PRIVATE -Wl,--version-script=${symbols} -Wl,-z,nodelete)
set_target_properties(pyre PROPERTIES VERSION 1.0.0 SOVERSION 1 LINK_DEPENDS ${symbols})
ash_product(pyre lib)
