ash_tests(vm SOURCES formula_test.cpp heap_test.cpp number_text_test.cpp queue_test.cpp LINK ash_compiler ash_stdlib)
