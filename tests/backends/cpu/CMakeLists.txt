find_package(OpenMP REQUIRED COMPONENTS CXX)
ash_tests(cpu SOURCES cpu_test.cpp eight_lanes_test.cpp factorisation_test.cpp team_test.cpp
  LINK test_conformance OpenMP::OpenMP_CXX)
set_source_files_properties(eight_lanes_test.cpp PROPERTIES COMPILE_OPTIONS -O1) # it compiles sooner

ash_tests(vector SOURCES vector_code_test.cpp vector_forms_test.cpp vector_rig.cpp
  LINK test_conformance pyre_exercise ${CMAKE_DL_LIBS})
target_compile_definitions(vector_tests PRIVATE PYRE_LLVM_PLUGIN="${PROJECT_BINARY_DIR}/lib/pyre/libpyre-llvm.so")
if(TARGET pyre_llvm)
  add_dependencies(vector_tests pyre_llvm)
endif()
