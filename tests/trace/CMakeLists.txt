find_package(nlohmann_json 3.9 REQUIRED)

ash_tests(trace SOURCES library_test.cpp LINK pyre_trace test_guest test_simulated_cuda nlohmann_json::nlohmann_json)
ash_room(trace_tests)
add_dependencies(trace_tests products)
if(ASH_LANGUAGE)
  target_sources(trace_tests PRIVATE script_test.cpp)
endif()
