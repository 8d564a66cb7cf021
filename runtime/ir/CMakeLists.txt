add_library(pyre_ir STATIC blob.cpp builder.cpp evaluate.cpp print.cpp validate.cpp)
ash_room(pyre_ir)
target_link_libraries(pyre_ir PUBLIC pyre_math)
