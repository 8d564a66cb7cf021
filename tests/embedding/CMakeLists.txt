ash_tests(embedding SOURCES guest_test.cpp values_test.cpp LINK ash)
ash_room(embedding_tests)
