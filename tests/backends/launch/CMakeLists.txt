ash_tests(launch SOURCES virtual_card_test.cpp LINK pyre_gpu pyre_exercise)
