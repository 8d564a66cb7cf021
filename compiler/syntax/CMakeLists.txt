add_library(ash_syntax STATIC
  foreign_words.cpp lexer.cpp misleading_operators.cpp parse_expressions.cpp parse_statements.cpp parser.cpp)
ash_room(ash_syntax)
target_link_libraries(ash_syntax PUBLIC ash_vm)
