# The private interface. Its users link pyre_execution for the headers, and must call none of it but through libpyre.
add_library(pyre_workbench INTERFACE)
ash_room(pyre_workbench)
target_link_libraries(pyre_workbench INTERFACE pyre_execution)
target_compile_definitions(pyre_workbench INTERFACE PYRE_VERSION="${PROJECT_VERSION}")

# A static executable links these objects and a CPU backend in place of libpyre.so.
add_library(pyre_api OBJECT ash_gpu.cpp pyre.cpp ranks.cpp requests.cpp workbench.cpp)
target_link_libraries(pyre_api PUBLIC pyre_ranks pyre_workbench)

add_library(pyre SHARED)
target_link_libraries(pyre PUBLIC $<BUILD_INTERFACE:pyre_headers> PRIVATE pyre_api pyre_cpu)
set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/libpyre.map)
# Threads and exit handlers outlive a dlclose, so the library is never unloaded.
target_link_options(pyre PRIVATE -Wl,--version-script=${symbols} -Wl,-z,nodelete)
set_target_properties(pyre PROPERTIES VERSION 1.0.0 SOVERSION 1 LINK_DEPENDS ${symbols})
target_include_directories(pyre INTERFACE $<INSTALL_INTERFACE:include>)
add_library(Pyre::pyre ALIAS pyre)
ash_product(pyre lib EXPORT Pyre)
