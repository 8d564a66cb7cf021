add_library(pyre_ir STATIC blob.cpp builder.cpp evaluate.cpp print.cpp validate.cpp)
ash_room(pyre_ir)
target_link_libraries(pyre_ir PUBLIC pyre_math)

add_library(pyre_expand STATIC expand.cpp expand/phases.cpp expand/sweep.cpp integral.cpp simplify.cpp)
target_link_libraries(pyre_expand PUBLIC pyre_ir)
