add_library(pyre_math STATIC functions.cpp random.cpp sobol.cpp)
ash_room(pyre_math)
