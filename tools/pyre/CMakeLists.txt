find_package(CLI11 2.1 REQUIRED)

add_library(pyre_report STATIC
  output_file.cpp report/chrome_export.cpp report/line_parser.cpp report/open_calls.cpp report/packed_run.cpp report/schema.cpp)
ash_room(pyre_report)
target_link_libraries(pyre_report PUBLIC pyre_support pyre_trace)

add_executable(pyre_tool
  bench.cpp console.cpp inspect.cpp kernel_lab.cpp lab.cpp main.cpp scoring.cpp train.cpp verify.cpp
  dashboard.cpp report/report.cpp site.cpp)
target_link_libraries(pyre_tool PRIVATE pyre pyre_report pyre_workbench CLI11::CLI11)
set_target_properties(pyre_tool PROPERTIES OUTPUT_NAME pyre)
# Nothing here is hot, and optimising CLI11 takes long.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
ash_product(pyre_tool bin)

add_subdirectory(server)
