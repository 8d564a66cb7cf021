ash_tests(compiler SOURCES bytecode_test.cpp inference_test.cpp stale_captures_test.cpp LINK ash_analysis ash_compiler ash_stdlib)
