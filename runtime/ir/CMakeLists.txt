add_library(pyre_ir STATIC blob.cpp builder.cpp evaluate.cpp print.cpp validate.cpp)
ash_room(pyre_ir)
target_link_libraries(pyre_ir PUBLIC pyre_math)

add_library(pyre_expand STATIC expand.cpp expand/phases.cpp expand/sweep.cpp integral.cpp simplify.cpp)
target_link_libraries(pyre_expand PUBLIC pyre_ir)

add_library(pyre_derivative STATIC
  derivative/adjoints.cpp derivative/checkpoints.cpp derivative/data.cpp derivative/dependence.cpp
  derivative/derivatives.cpp derivative/gradient.cpp derivative/jumps.cpp derivative/math_partials.cpp
  derivative/partials.cpp derivative/probes.cpp derivative/program.cpp derivative/recall.cpp derivative/reverse.cpp
  derivative/set_up.cpp derivative/switches.cpp derivative/tangent.cpp derivative/tape.cpp derivative/writer.cpp)
target_link_libraries(pyre_derivative PUBLIC pyre_expand)
