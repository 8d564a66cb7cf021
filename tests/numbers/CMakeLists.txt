ash_tests(numbers SOURCES library_test.cpp radix_test.cpp LINK ash_stdlib)
