ash_tests(compiler SOURCES builtin_entries_test.cpp bytecode_test.cpp forecast_test.cpp
    inference_test.cpp mistakes_test.cpp stale_captures_test.cpp vector_loop_test.cpp
  LINK ash_native_loader ash_compiler ash_stdlib pyre)

add_library(translation_rig STATIC translation_rig.cpp)
ash_room(translation_rig)
target_link_libraries(translation_rig PUBLIC ash_compiler ash_kernel ash_stdlib pyre_expand)
target_compile_options(translation_rig PRIVATE -O0)
ash_tests(translation SOURCES ash_builtins_test.cpp outer_changes_test.cpp translation_arrays_test.cpp
    translation_heap_test.cpp translation_library_test.cpp
    translation_test.cpp LINK translation_rig fuzz_models pyre)
