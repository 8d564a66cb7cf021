find_package(nlohmann_json 3.9 REQUIRED)

ash_tests(pyre SOURCES report_test.cpp tool_test.cpp LINK test_guest nlohmann_json::nlohmann_json)
add_dependencies(pyre_tests pyre_tool)
