find_package(OpenMP REQUIRED COMPONENTS CXX)
ash_tests(cpu SOURCES cpu_test.cpp factorisation_test.cpp LINK test_conformance OpenMP::OpenMP_CXX)
