ash_tests(math
  SOURCES accuracy_test.cpp distributions_test.cpp expand_test.cpp frozen_test.cpp philox_test.cpp power_test.cpp
    probabilities_test.cpp sobol_test.cpp
  LINK pyre_expand)
ash_room(math_tests)

find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY mpfr)
if(MPFR_INCLUDE_DIR AND MPFR_LIBRARY)
  set_source_files_properties(accuracy_test.cpp probabilities_test.cpp PROPERTIES COMPILE_DEFINITIONS HAS_MPFR)
  add_executable(fit_coefficients EXCLUDE_FROM_ALL fit.cpp)
  ash_room(fit_coefficients)
  foreach(target math_tests fit_coefficients)
    target_include_directories(${target} SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${MPFR_LIBRARY})
  endforeach()
endif()
