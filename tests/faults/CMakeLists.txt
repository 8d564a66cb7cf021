if(NOT TARGET ashvm)
  return()
endif()

add_library(fault_shim MODULE shim.cpp)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
# The shim defines the functions that these would wrap.
target_compile_options(fault_shim PRIVATE -U_FORTIFY_SOURCE -fno-builtin)

add_executable(faults bench.cpp main.cpp)
target_link_libraries(faults PRIVATE test_process)
target_compile_options(faults PRIVATE -O0)
target_compile_definitions(faults PRIVATE FAULT_SHIM="$<TARGET_FILE:fault_shim>" SANITIZERS="${ASH_SANITIZE}")
add_dependencies(faults ashvm fault_shim)

foreach(kind memory file space)
  add_test(NAME "faults.scripts survive ${kind} faults" COMMAND faults ${kind})
  set_tests_properties("faults.scripts survive ${kind} faults" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 7200)
endforeach()
