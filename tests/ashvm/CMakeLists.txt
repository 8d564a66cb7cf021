ash_tests(ashvm
  SOURCES command_line_test.cpp devices_test.cpp errors_test.cpp host_samples_test.cpp jit_test.cpp limits_test.cpp manual_test.cpp
    modelling_test.cpp models_test.cpp repl_test.cpp saving_test.cpp scripting_test.cpp stated_limits_test.cpp
    estimate_test.cpp terminal.cpp
  LINK ash_stdlib test_simulated_cuda util)
ash_room(ashvm_tests)
