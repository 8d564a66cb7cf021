# The suite links the simulation too.
add_library(cluster_simulation STATIC EXCLUDE_FROM_ALL simulation.cpp)
ash_room(cluster_simulation)
target_link_libraries(cluster_simulation PUBLIC pyre_cluster)

if(ASH_LANGUAGE)
  ash_benchmark(mpi SOURCES mpi.cpp LINK cluster_simulation whole_process)
  target_compile_definitions(mpi_bench PRIVATE LAUNCHER="${ASH_MPI_LAUNCHER}")
endif()
