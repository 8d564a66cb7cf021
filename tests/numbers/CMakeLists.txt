ash_tests(numbers SOURCES radix_test.cpp LINK ash_stdlib)
