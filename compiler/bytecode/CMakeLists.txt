add_library(ash_compiler STATIC
  ash_builtins.cpp code_builder.cpp compiler.cpp free_unused.cpp generate_conditions.cpp generate_expressions.cpp generate_formulas.cpp
  generate_range_loop.cpp
  generate_statements.cpp hidden_variables.cpp import_path.cpp later_reads.cpp reader_graph.cpp resolver.cpp scope.cpp
  slot_syntax.cpp source.cpp stale_captures.cpp stored_lambdas.cpp)
ash_room(ash_compiler)
target_link_libraries(ash_compiler PUBLIC ash_syntax)
