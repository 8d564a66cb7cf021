add_executable(run_case run_case.cpp)
target_link_libraries(run_case PRIVATE test_process)

file(GLOB outputs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.out)
foreach(output IN LISTS outputs)
  string(REGEX REPLACE "\\.out$" "" case ${output})
  add_test(NAME case.${case} COMMAND run_case ${CMAKE_CURRENT_SOURCE_DIR}/${case})
  set_tests_properties(case.${case} PROPERTIES TIMEOUT 300 ENVIRONMENT PYRE_PROFILE=off)
endforeach()
