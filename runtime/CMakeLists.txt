add_library(pyre_headers INTERFACE)
target_include_directories(pyre_headers INTERFACE include)
install(DIRECTORY include/ DESTINATION include)

add_subdirectory(math)
add_subdirectory(backend)
add_subdirectory(interface)
