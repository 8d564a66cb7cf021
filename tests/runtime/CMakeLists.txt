ash_tests(math SOURCES philox_test.cpp power_test.cpp LINK pyre_math)
