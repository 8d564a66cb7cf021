add_library(parser_targets STATIC data.cpp rewording.cpp source.cpp stored.cpp targets.cpp trace.cpp)
ash_room(parser_targets)
target_link_libraries(parser_targets
  PRIVATE ash_compiler ash_stdlib fuzz_models pyre_exercise pyre_profile pyre_report test_process translation_rig)

ash_tests(parsers SOURCES mutation_test.cpp LINK parser_targets)

# An object in every build, so that it is compiled and linted where there is no libFuzzer.
add_library(parser_entry OBJECT libfuzzer.cpp)
target_link_libraries(parser_entry PUBLIC parser_targets test_process)
if(ASH_SANITIZE MATCHES "fuzzer")
  add_executable(fuzz_parser)
  target_link_libraries(fuzz_parser PRIVATE parser_entry)
  target_link_options(fuzz_parser PRIVATE -fsanitize=fuzzer)
  # Only the parsers' branches should guide it.
  target_compile_options(parser_targets PRIVATE -fno-sanitize=fuzzer-no-link)
else()
  # The time goes into the parsers, not here.
  target_compile_options(parser_targets PRIVATE -O0)
endif()
