find_package(nlohmann_json 3.9 REQUIRED)

ash_tests(released SOURCES released_test.cpp LINK pyre pyre_ir pyre_profile test_guest nlohmann_json::nlohmann_json)
add_dependencies(released_tests pyre_tool)
