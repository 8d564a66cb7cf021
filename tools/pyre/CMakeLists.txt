find_package(CLI11 2.1 REQUIRED)

add_executable(pyre_tool
  bench.cpp console.cpp inspect.cpp lab.cpp main.cpp scoring.cpp train.cpp verify.cpp)
ash_room(pyre_tool)
target_link_libraries(pyre_tool PRIVATE pyre pyre_workbench CLI11::CLI11)
set_target_properties(pyre_tool PROPERTIES OUTPUT_NAME pyre)
# Nothing here is hot, and optimising CLI11 takes long.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
ash_product(pyre_tool bin)
