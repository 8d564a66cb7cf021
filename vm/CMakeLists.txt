add_library(ash_vm STATIC
  arrays.cpp builtin.cpp builtin_call.cpp callback.cpp code_collector.cpp collector.cpp diagnostic.cpp disassemble.cpp
  failure_report.cpp heap.cpp
  interpreter.cpp key_walk.cpp maps.cpp memory_limit.cpp native_runtime.cpp number_text.cpp operation.cpp operators.cpp process.cpp program.cpp
  range.cpp routines.cpp scan.cpp script_trace.cpp streams.cpp strings.cpp suggest.cpp text.cpp value_stack.cpp
  vector_width.cpp vm.cpp
  formula/blocks.cpp formula/element.cpp formula/formula.cpp formula/walk.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(ash_vm PRIVATE formula/avx2.cpp formula/avx512.cpp)
endif()
ash_room(ash_vm)
target_link_libraries(ash_vm PUBLIC base pyre_math pyre_trace Threads::Threads)

# These passes merge the handlers' jumps into one, which the branch predictor cannot tell apart.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(interpreter.cpp PROPERTIES
    COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2;-fno-gcse;-fno-crossjumping;-fno-tree-vectorize;-fcf-protection=none>")
endif()
