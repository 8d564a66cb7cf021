if(NOT TARGET ashvm)
  return()
endif()

add_library(fault_shim MODULE ledger.cpp shim.cpp)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
# The shim defines the functions that these would wrap.
target_compile_options(fault_shim PRIVATE -U_FORTIFY_SOURCE -fno-builtin)

add_executable(careless careless.cpp)
target_compile_options(careless PRIVATE -O0)

add_executable(faults bench.cpp main.cpp scenarios.cpp)
target_link_libraries(faults PRIVATE test_process Threads::Threads)
target_compile_options(faults PRIVATE -O0)
target_compile_definitions(faults PRIVATE
  FAULT_SHIM="$<TARGET_FILE:fault_shim>" CARELESS="$<TARGET_FILE:careless>" SANITIZERS="${ASH_SANITIZE}")
add_dependencies(faults products fault_shim careless)

add_test(NAME "faults.a careless program is found out" COMMAND faults bench)
set_tests_properties("faults.a careless program is found out" PROPERTIES SKIP_RETURN_CODE 77)
foreach(kind memory file space)
  add_test(NAME "faults.programs survive ${kind} faults" COMMAND faults ${kind})
  set_tests_properties("faults.programs survive ${kind} faults" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 7200)
endforeach()
