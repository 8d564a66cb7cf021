add_library(ash_session STATIC session.cpp)
ash_room(ash_session)
target_link_libraries(ash_session PUBLIC ash_compiler ash_native_loader ash_stdlib)
add_subdirectory(api)
