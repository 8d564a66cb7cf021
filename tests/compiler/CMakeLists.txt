ash_tests(compiler SOURCES bytecode_test.cpp inference_test.cpp stale_captures_test.cpp LINK ash_analysis ash_compiler ash_stdlib)
ash_tests(translation SOURCES translation_rig.cpp translation_test.cpp
  LINK ash_compiler ash_kernel ash_stdlib fuzz_models pyre_expand pyre)
