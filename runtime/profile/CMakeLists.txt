add_library(pyre_profile STATIC code_cache.cpp profile.cpp store.cpp)
ash_room(pyre_profile)
target_link_libraries(pyre_profile PUBLIC pyre_placement)
