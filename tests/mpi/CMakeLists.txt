ash_tests(cluster SOURCES policy_test.cpp LINK cluster_simulation pyre_cluster)

if(NOT ASH_MPI_LAUNCHER OR NOT ASH_LANGUAGE)
  add_test(NAME "mpi.jobs, which need MPI and ashvm" COMMAND sh -c "exit 77")
  set_tests_properties("mpi.jobs, which need MPI and ashvm" PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(mpi_client client.c)
target_link_libraries(mpi_client PRIVATE pyre)

find_package(MPI 3 REQUIRED QUIET COMPONENTS C)
add_library(strict_mpi MODULE strict_mpi.cpp)
target_include_directories(strict_mpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(strict_mpi PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
target_link_libraries(strict_mpi PRIVATE ${MPI_C_LIBRARIES})

ash_tests(mpi SOURCES answers_test.cpp life_test.cpp)
ash_room(mpi_tests)
target_compile_definitions(mpi_tests PRIVATE
  LAUNCHER="${ASH_MPI_LAUNCHER}" C_CLIENT="$<TARGET_FILE:mpi_client>" ASH_SANITIZE="${ASH_SANITIZE}"
  STRICT_MPI="$<TARGET_FILE:strict_mpi>")
add_dependencies(mpi_tests products mpi_client strict_mpi)
if(TARGET simulated_cuda AND TARGET pyre_cuda)
  target_link_libraries(mpi_tests PRIVATE test_simulated_cuda)
  target_compile_definitions(mpi_tests PRIVATE SIMULATED_CUDA)
  add_dependencies(mpi_tests simulated_cuda)
  set(cuda_folder $<TARGET_FILE_DIR:simulated_cuda>)
endif()

foreach(part host network)
  set(name "mpi.what depends on the launcher: ${part}")
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launchers.sh ${part} ${PROJECT_BINARY_DIR} ${ASH_MPI_LAUNCHER} ${cuda_folder})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
