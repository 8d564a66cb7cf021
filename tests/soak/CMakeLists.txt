if(NOT TARGET ash_native OR NOT TARGET pyre_llvm)
  add_test(NAME "soak.sessions, which need LLVM" COMMAND sh -c "exit 77")
  set_tests_properties("soak.sessions, which need LLVM" PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(soak main.cpp session.cpp)
target_link_libraries(soak PRIVATE test_process test_simulated_cuda)
target_compile_options(soak PRIVATE -O0)
target_compile_definitions(soak PRIVATE SANITIZERS="${ASH_SANITIZE}")
add_dependencies(soak products)

add_test(NAME "soak.a few seconds on each device" COMMAND soak 4)
set_tests_properties("soak.a few seconds on each device" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
add_test(NAME "soak.a session that hoards is found out" COMMAND soak 0 hoard)
set_tests_properties("soak.a session that hoards is found out"
  PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 PASS_REGULAR_EXPRESSION "resident KiB[^\n]*GREW")
