ash_tests(compiler SOURCES bytecode_test.cpp LINK ash_compiler ash_stdlib)
