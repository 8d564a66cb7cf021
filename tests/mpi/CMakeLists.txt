ash_tests(cluster SOURCES policy_test.cpp LINK cluster_simulation pyre_cluster)

if(NOT ASH_MPI_LAUNCHER OR NOT ASH_LANGUAGE)
  add_test(NAME "mpi.jobs, which need MPI and ashvm" COMMAND sh -c "exit 77")
  set_tests_properties("mpi.jobs, which need MPI and ashvm" PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(mpi_client client.c)
target_link_libraries(mpi_client PRIVATE pyre)

ash_tests(mpi SOURCES answers_test.cpp life_test.cpp)
ash_room(mpi_tests)
target_compile_definitions(mpi_tests PRIVATE
  LAUNCHER="${ASH_MPI_LAUNCHER}" C_CLIENT="$<TARGET_FILE:mpi_client>" ASH_SANITIZE="${ASH_SANITIZE}")
add_dependencies(mpi_tests products mpi_client)
if(TARGET simulated_cuda AND TARGET pyre_cuda)
  target_link_libraries(mpi_tests PRIVATE test_simulated_cuda)
  target_compile_definitions(mpi_tests PRIVATE SIMULATED_CUDA)
  add_dependencies(mpi_tests simulated_cuda)
endif()
