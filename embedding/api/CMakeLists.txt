add_library(ash SHARED blocks.cpp callbacks.cpp guest.cpp handles.cpp names.cpp running.cpp values.cpp)
target_include_directories(ash PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>
  $<INSTALL_INTERFACE:include>)
target_compile_definitions(ash PRIVATE ASH_VERSION="${PROJECT_VERSION}")
# Pyre is loaded along with it, since Pyre has to see a fork coming to know that OpenMP's threads are gone.
target_link_libraries(ash PRIVATE ash_session
  -Wl,--push-state,--no-as-needed $<BUILD_INTERFACE:pyre> -Wl,--pop-state)
set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/libash.map)
# Threads and handlers for fork outlive a dlclose, so the library is never unloaded.
target_link_options(ash PRIVATE -Wl,--version-script=${symbols} -Wl,-z,nodelete)
set_target_properties(ash PROPERTIES VERSION 1.0.0 SOVERSION 1 LINK_DEPENDS ${symbols})
if(TARGET ash_native)
  add_dependencies(ash ash_native)
endif()
add_library(Ash::ash ALIAS ash)
ash_product(ash lib EXPORT Ash)
install(FILES ../include/ash.h DESTINATION include)
