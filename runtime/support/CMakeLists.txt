find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_library(pyre_support STATIC json.cpp text.cpp)
ash_room(pyre_support)
# Only text.cpp compiles fmt's implementation; every other file needs just its light front header.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(pyre_support SYSTEM PUBLIC ${fmt_headers})
target_link_libraries(pyre_support PUBLIC base nlohmann_json::nlohmann_json)
set_source_files_properties(text.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)
set_source_files_properties(json.cpp text.cpp PROPERTIES COMPILE_OPTIONS -O1)
