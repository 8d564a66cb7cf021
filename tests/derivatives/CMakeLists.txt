ash_tests(sensitivities SOURCES scripts_test.cpp smooth_models.cpp LINK fuzz_models)
add_dependencies(sensitivities_tests ashvm pyre)
